package io.asap.cli;

import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import io.asap.engine.Engine;
import io.asap.page.PlanData;
import io.asap.page.PlanPage;
import io.asap.plan.Plan;
import io.asap.plan.Planning;
import io.asap.promql.PromqlOptions;
import io.asap.series.Labels;
import io.asap.server.api.ServerOptions;
import io.asap.server.http.PrometheusServer;
import io.asap.server.planning.ChosenPlan;
import io.asap.server.planning.ServedWorkload;
import io.asap.server.planning.WorkloadFiles;
import io.asap.workload.InputException;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code asap serve}. */
@Command(
    name = "serve",
    sortOptions = false,
    description =
        "Answer Prometheus's query API from the plan. It needs no FILE, and learns what is asked.",
    footer = {
      "  asap serve --upstream http://localhost:9090",
      "  asap serve rules/ dashboards/ --upstream http://localhost:9090",
      "  asap serve rules/ dashboards/"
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
      description = "The Prometheus to follow. It also answers what ASAP cannot.")
  @Nullable String upstream;

  @Option(
      names = "--external-label",
      paramLabel = "NAME=VALUE",
      description =
          "One of the sender's external_labels, which is taken off each series. An upstream tells its own.")
  Map<String, String> externalLabels = new HashMap<>();

  @Option(
      names = "--replica-label",
      paramLabel = "NAME",
      description = "The label that tells a pair of senders apart. One at a time is heard.")
  @Nullable String replicaLabel;

  @Option(
      names = "--audit",
      paramLabel = "SHARE",
      description = "The share of answers that is checked against the upstream (default: 0.01).")
  double audit = 0.01;

  @Option(names = "--no-learn", description = "Plan only for the files, whatever else is asked.")
  boolean noLearn;

  @Option(
      names = "--token-file",
      paramLabel = "FILE",
      description = "A file with the bearer token that clients must send.")
  @Nullable Path tokenFile;

  @Mixin ServeLimits limits = new ServeLimits();

  @Override
  boolean plansForFolder() {
    return !inMemory;
  }

  @Override
  public int run(PrintWriter out, PrintWriter err) {
    ServerOptions options = options();
    if (tokenFile == null && !options.address().getAddress().isLoopbackAddress()) {
      warn(err, "anyone who reaches " + listen + " can read and write; --token-file guards it");
    }
    Consumer<String> log =
        message ->
            err.println("asap: " + Instant.now().truncatedTo(ChronoUnit.MILLIS) + " " + message);
    try (PrometheusServer server = new PrometheusServer(options, PlanPage.served(), log)) {
      Runtime.getRuntime().addShutdownHook(new Thread(server::close));
      Hangup.handle(server::reload);
      server.serve(
          new Sources(err),
          new ChosenPlan.Start(replan, dropRetired),
          plan -> {
            progress().close();
            log.accept(
                "serving %s on http://%s"
                    .formatted(
                        Figures.count(plan.queries().size(), "planned query", "planned queries"),
                        HostAndPort.fromParts(options.address().getHostString(), server.port())));
          });
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return Main.DONE;
  }

  private final class Sources implements WorkloadFiles {
    private final PrintWriter err;

    Sources(PrintWriter err) {
      this.err = err;
    }

    @Override
    public Engine load(UnaryOperator<PromqlOptions> promql, boolean measures) {
      Engine engine = ServeCommand.this.load(err, promql, measures);
      if (engine.data().times().isPresent()) {
        warn(
            err,
            "the workload's data serves as statistics only; samples come from the upstream or by remote write");
      }
      return engine;
    }

    @Override
    public String describe(
        ServedWorkload served, Planning planning, Plan plan, Consumer<String> progress) {
      return PlanData.of(served.files(), served.statistics(), planning, plan, progress);
    }
  }

  private ServerOptions options() {
    if (inMemory && namedFolder != null) {
      throw new InputException("--in-memory keeps no data folder; leave it or --data-dir out");
    } else if (!(audit >= 0 && audit <= 1)) {
      throw new InputException("--audit: give a share from 0 to 1, such as 0.01");
    }
    return new ServerOptions(
        requireNonNull(parse("--listen", listen, ServeCommand::address)),
        inMemory ? null : Objects.requireNonNullElse(namedFolder, Path.of("asap-data")),
        credentials.to("--upstream", upstream),
        tokenFile == null ? null : UpstreamCredentials.read("--token-file", tokenFile),
        Labels.copyOf(externalLabels),
        replicaLabel,
        audit,
        !noLearn,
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
}
