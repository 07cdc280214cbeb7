package io.asap.workload;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import io.asap.accuracy.Evidence;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.metadata.ChainedRelMetadataProvider;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apiguardian.api.API;

/** Queries that are planned together. */
@API(status = API.Status.STABLE)
public record Workload(
    List<Query> queries,
    Deployment deployment,
    @API(status = API.Status.INTERNAL) Evidence evidence) {
  @API(status = API.Status.INTERNAL)
  public Workload {
    queries = ImmutableList.copyOf(queries);
    Set<String> names = new HashSet<>();
    for (Query query : queries) {
      checkArgument(names.add(query.name()), "two queries are named '%s'", query.name());
    }
  }

  public static Workload of(Query... queries) {
    return new Workload(List.of(queries), Deployment.DEFAULT, Evidence.NONE);
  }

  /** Returns the metadata handlers of all the queries' clusters, and then Calcite's own. */
  @API(status = API.Status.INTERNAL)
  public RelMetadataProvider metadataProvider() {
    return ChainedRelMetadataProvider.of(
        Stream.concat(
                queries.stream()
                    .flatMap(
                        query -> Stream.ofNullable(query.rel().getCluster().getMetadataProvider()))
                    .filter(provider -> !provider.equals(DefaultRelMetadataProvider.INSTANCE))
                    .distinct(),
                Stream.of(DefaultRelMetadataProvider.INSTANCE))
            .toList());
  }

  public Workload withDeployment(Deployment deployment) {
    return new Workload(queries, deployment, evidence);
  }
}
