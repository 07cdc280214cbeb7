package io.asap.cli;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import io.asap.input.ServerAccess;
import io.asap.workload.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * What a Prometheus wants of its clients. No secret goes on the command line, where ps shows it.
 */
final class UpstreamCredentials {
  private static final String TOKEN = "ASAP_UPSTREAM_TOKEN";
  private static final String PASSWORD = "ASAP_UPSTREAM_PASSWORD";
  private static final String HEADERS = "ASAP_UPSTREAM_HEADERS";

  /** A file is read again after this long, so that a secret can be rotated. */
  private static final Duration REREAD = Duration.ofSeconds(10);

  @Option(
      names = "--upstream-header",
      paramLabel = "NAME=VALUE",
      description = "A header for that Prometheus, such as X-Scope-OrgID=team. Repeatable.")
  List<String> headers = new ArrayList<>();

  @Option(
      names = "--upstream-token-file",
      paramLabel = "FILE",
      description = "A file with its bearer token (or set " + TOKEN + ").")
  @Nullable Path tokenFile;

  @Option(
      names = "--upstream-password-file",
      paramLabel = "FILE",
      description = "A file with the password of the URL's user (or set " + PASSWORD + ").")
  @Nullable Path passwordFile;

  /** Returns the access to the server that an option names, if it names one. */
  @Nullable ServerAccess to(String option, @Nullable String url) {
    ServerAccess access = WorkloadCommand.parse(option, url, ServerAccess::of);
    if (access == null) {
      return null;
    } else if (tokenFile != null && passwordFile != null) {
      throw new InputException("give --upstream-token-file or --upstream-password-file, not both");
    }
    Iterable<String> lines =
        Strings.nullToEmpty(System.getenv(HEADERS))
            .lines()
            .filter(line -> !line.isBlank())
            .toList();
    for (String header : Iterables.concat(lines, headers)) {
      List<String> parts =
          Splitter.on(CharMatcher.anyOf("=:")).limit(2).trimResults().splitToList(header);
      if (parts.size() < 2) {
        throw new InputException("--upstream-header: write it as NAME=VALUE");
      }
      access = access.withHeader(parts.get(0), () -> parts.get(1));
    }
    String token = Strings.nullToEmpty(System.getenv(TOKEN)).strip();
    String password = Strings.nullToEmpty(System.getenv(PASSWORD));
    if (tokenFile != null) {
      return access.withToken(secret("--upstream-token-file", tokenFile));
    } else if (passwordFile != null) {
      return access.withPassword(secret("--upstream-password-file", passwordFile));
    } else if (!token.isEmpty()) {
      return access.withToken(() -> token);
    }
    return password.isEmpty() ? access : access.withPassword(() -> password);
  }

  /** Returns the password for a database, if one is given. */
  @Nullable String password() {
    return passwordFile == null
        ? Strings.emptyToNull(System.getenv(PASSWORD))
        : read("--upstream-password-file", passwordFile);
  }

  private static Supplier<String> secret(String option, Path file) {
    return Suppliers.memoizeWithExpiration(() -> read(option, file), REREAD);
  }

  /** Returns the one line of a file. */
  static String read(String option, Path file) {
    try {
      String secret = Files.readString(file).replace("\ufeff", "").strip();
      if (secret.isEmpty()) {
        throw new InputException(option + ": " + file + " is empty; put the secret in it");
      }
      return secret;
    } catch (IOException e) {
      throw new InputException(option + ": " + file + " cannot be read; give a UTF-8 text file", e);
    }
  }
}
