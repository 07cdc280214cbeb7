package io.asap.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.asap.engine.Engine;
import io.asap.engine.LiveWorkload;
import io.asap.input.Quantities;
import io.asap.input.Urls;
import io.asap.page.PlanPage;
import io.asap.plan.Plan;
import io.asap.plan.Planning;
import io.asap.series.Labels;
import io.asap.server.api.ServerOptions;
import io.asap.server.http.PrometheusServer;
import io.asap.store.StoredPlan;
import io.asap.workload.InputException;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code asap serve}. */
@Command(
    name = "serve",
    sortOptions = false,
    description = "Take Prometheus's remote write, and answer its query API from the plan.",
    footer = {
      "  asap serve rules/ dashboards/",
      "  asap serve rules/ --upstream http://localhost:9090"
    })
final class ServeCommand extends WorkloadCommand {
  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Where to listen (default: 127.0.0.1:9091). Port 0 takes a free one.")
  String listen = "127.0.0.1:9091";

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Where samples and states survive a restart (default: asap-data).")
  @Nullable Path namedFolder;

  @Option(
      names = "--in-memory",
      description = "Keep nothing on disk. A restart loses every sample.")
  boolean inMemory;

  @Option(
      names = "--replan",
      description = "Choose a plan anew, though the data folder has one for this workload.")
  boolean replan;

  @Option(
      names = "--drop-retired",
      description = "Give up the history that only earlier plans hold, to free memory.")
  boolean dropRetired;

  @Option(
      names = "--upstream",
      paramLabel = "URL",
      description = "The Prometheus that answers what ASAP cannot, and fills its gaps.")
  @Nullable String upstream;

  @Option(
      names = "--external-label",
      paramLabel = "NAME=VALUE",
      description = "One of the sender's external_labels, which is taken off each series.")
  Map<String, String> externalLabels = new HashMap<>();

  @Option(
      names = "--replica-label",
      paramLabel = "NAME",
      description = "The label that tells a pair of senders apart. One at a time is heard.")
  @Nullable String replicaLabel;

  @Option(
      names = "--gap",
      paramLabel = "DURATION",
      description = "A longer silence of all senders is a gap in ingestion (default: 90s).")
  String gap = "90s";

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "A file with the bearer token that clients must send.")
  @Nullable Path tokenFile;

  @Mixin ServeLimits limits = new ServeLimits();

  @Override
  public int run(PrintWriter out, PrintWriter err) {
    ServerOptions options = options();
    Path dataFolder = options.dataFolder();
    Engine engine = load(err);
    StoredPlan stored = dataFolder == null ? null : StoredPlan.read(dataFolder, replan);
    Plan plan = stored == null || replan ? null : stored.planFor(engine.workload()).orElse(null);
    Supplier<String> page;
    if (plan == null) {
      Planning planning = engine.planner().explore(engine.workload());
      plan = planning.select();
      page = PlanPage.later(engine.planner(), planning, engine.statuses());
      // The plan's operators would keep the whole memo alive, through their cluster.
      plan.nodes().stream()
          .findAny()
          .ifPresent(node -> node.rel().getCluster().getPlanner().clear());
    } else {
      err.println("asap: going on with the plan of " + dataFolder + "; --replan chooses anew");
      page = PlanPage.later(engine.planner(), engine.workload(), plan, engine.statuses());
    }
    if (engine.data().times().isPresent()) {
      warn(err, "the workload's data serves as statistics only; samples come by remote write");
    }
    if (tokenFile == null && !options.address().getAddress().isLoopbackAddress()) {
      warn(err, "anyone who reaches " + listen + " can read and write; --token-file guards it");
    }
    StoredPlan.Handover handover = stored == null ? null : stored.handOverTo(plan, !dropRetired);
    if (handover != null && handover.retires()) {
      err.println("asap: keeping the history of earlier plans; --drop-retired gives it up");
    }
    progress().begin(dataFolder == null ? "starting" : "reading the data folder");
    for (ServerOptions next = options; next != null; ) {
      next = serve(engine, plan, handover, page, next, err);
    }
    return Main.DONE;
  }

  /**
   * Serves until it is stopped, or until a fault has left a write half applied. It then returns the
   * options with which to start again from the data folder, once this runtime has been let go of.
   */
  private @Nullable ServerOptions serve(
      Engine engine,
      Plan plan,
      StoredPlan.@Nullable Handover handover,
      Supplier<String> page,
      ServerOptions options,
      PrintWriter err) {
    try (PrometheusServer server =
        new PrometheusServer(
            new LiveWorkload(handover == null ? plan : handover.running(), engine.costs()),
            engine,
            page,
            options,
            message -> warn(err, message))) {
      Thread hook = new Thread(server::close);
      Runtime.getRuntime().addShutdownHook(hook);
      if (handover != null) {
        handover.save();
      }
      progress().close();
      int port = server.port();
      err.printf(
          "asap: serving %s on http://%s%n",
          Figures.count(plan.queries().size(), "planned query", "planned queries"),
          HostAndPort.fromParts(options.address().getHostString(), port));
      Throwable fault = server.join().orElse(null);
      if (fault == null) {
        return null;
      } else if (handover == null) {
        Throwables.throwIfUnchecked(fault);
      }
      Runtime.getRuntime().removeShutdownHook(hook);
      warn(err, "a write was stopped half way by " + fault + "; reading the data folder again");
      return options.withPort(port);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return null;
    }
  }

  private ServerOptions options() {
    if (inMemory && namedFolder != null) {
      throw new InputException("--in-memory keeps no data folder; leave it or --data-dir out");
    }
    return new ServerOptions(
        requireNonNull(parse("--listen", listen, ServeCommand::address)),
        inMemory ? null : Objects.requireNonNullElse(namedFolder, Path.of("asap-data")),
        parse("--upstream", upstream, Urls::ofServer),
        parse("--token-file", Objects.toString(tokenFile, null), ServeCommand::token),
        Labels.copyOf(externalLabels),
        replicaLabel,
        requireNonNull(parse("--gap", gap, Quantities::positiveMillis)),
        limits.read());
  }

  private static InetSocketAddress address(String text) {
    try {
      HostAndPort parts = HostAndPort.fromString(text);
      InetSocketAddress address =
          new InetSocketAddress(
              parts.getHost().isEmpty() ? "0.0.0.0" : parts.getHost(), parts.getPort());
      if (address.isUnresolved()) {
        throw new InputException("the host '" + parts.getHost() + "' is unknown; give an address");
      }
      return address;
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new InputException("'" + text + "' is not HOST:PORT; write it as 127.0.0.1:9091", e);
    }
  }

  private static String token(String file) {
    try {
      String token = Files.readString(Path.of(file)).strip();
      if (token.isEmpty()) {
        throw new InputException(file + " is empty; put the token in it");
      }
      return token;
    } catch (IOException e) {
      throw new InputException(file + " cannot be read; give a text file with the token in it", e);
    }
  }
}
