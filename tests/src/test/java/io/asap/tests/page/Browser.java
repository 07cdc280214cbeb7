package io.asap.tests.page;

import static org.assertj.core.api.Assertions.assertThat;

import io.asap.tests.Programs;
import io.asap.tests.serve.Api;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;
import org.openqa.selenium.By;
import org.openqa.selenium.Cookie;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/**
 * A headless Chromium that reaches only the loopback address. Selenium is given both programs, so
 * it looks for nothing to download.
 */
public final class Browser implements AutoCloseable {
  private final ChromeDriver driver;

  /** Gives every test the same browser as a parameter, on a desktop and with an empty log. */
  public static final class Shared extends TypeBasedParameterResolver<Browser>
      implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
      return Programs.find("chromium").isPresent() && Programs.find("chromedriver").isPresent()
          ? ConditionEvaluationResult.enabled("")
          : ConditionEvaluationResult.disabled("chromium or chromedriver is not on the PATH");
    }

    @Override
    public Browser resolveParameter(ParameterContext parameter, ExtensionContext context) {
      Browser browser =
          context
              .getRoot()
              .getStore(ExtensionContext.Namespace.GLOBAL)
              .getOrComputeIfAbsent(Browser.class, type -> new Browser(), Browser.class);
      browser.driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
      browser.open("about:blank");
      browser.log();
      return browser;
    }
  }

  private Browser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(Programs.require("chromium").toFile())
            .addArguments(
                "--headless",
                "--window-size=1440,1000",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--no-proxy-server",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if ("root".equals(System.getProperty("user.name"))) {
      options.addArguments("--no-sandbox"); // It does not start as root otherwise.
    }
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(Programs.require("chromedriver").toFile())
                .build(),
            options);
  }

  void open(Path page) {
    open(page.toUri().toString());
  }

  public void open(String address) {
    driver.get(address);
  }

  public void reload() {
    driver.navigate().refresh();
  }

  void back() {
    driver.navigate().back();
  }

  public String address() {
    return driver.getCurrentUrl();
  }

  /** Shows pages as a phone of 375 by 667 pixels does. */
  public void usePhone() {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 375, "height", 667, "deviceScaleFactor", 1, "mobile", true));
  }

  /** Opens a page with a script that runs before the page's own. */
  public void openWith(String script, String address) {
    Map<String, Object> added =
        driver.executeCdpCommand("Page.addScriptToEvaluateOnNewDocument", Map.of("source", script));
    open(address);
    driver.executeCdpCommand("Page.removeScriptToEvaluateOnNewDocument", added);
  }

  public Object evaluate(String expression) {
    return driver.executeScript("return " + expression);
  }

  public Set<Cookie> cookies() {
    return driver.manage().getCookies();
  }

  public WebElement find(String selector) {
    return driver.findElement(By.cssSelector(selector));
  }

  public List<WebElement> all(String selector) {
    return driver.findElements(By.cssSelector(selector));
  }

  /** Returns the text of each match that is shown, all at one moment. */
  public List<String> texts(String selector) {
    List<?> texts =
        (List<?>)
            driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])]"
                    + ".filter(each => each.checkVisibility()).map(each => each.innerText)",
                selector);
    return texts.stream().map(String.class::cast).toList();
  }

  /** Waits until a match shows some text. */
  public void await(String selector, String text) throws Exception {
    try {
      Api.await(text, () -> texts(selector).stream().anyMatch(shown -> shown.contains(text)));
    } catch (AssertionError e) {
      throw new AssertionError(e.getMessage() + " in " + texts("body") + log(), e);
    }
  }

  /** Fails if the page is wider than the phone, which would then zoom out or scroll sideways. */
  public void assertFitsThePhone() {
    assertThat(evaluate("document.documentElement.scrollWidth")).isEqualTo(375L);
  }

  /** Returns what the browser has complained of since the last call. */
  public List<String> log() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  /** Fails if a script failed, or if the page tried to load anything. */
  void assertQuiet() {
    assertThat(log()).isEmpty();
    assertThat(evaluate("performance.getEntriesByType('resource').length")).isEqualTo(0L);
  }

  @Override
  public void close() {
    driver.quit();
  }
}
