package io.asap.function;

import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import java.nio.charset.Charset;
import org.apache.calcite.plan.RelOptCluster;
import org.apache.calcite.plan.RelOptPlanner;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.metadata.DefaultRelMetadataProvider;
import org.apache.calcite.rel.metadata.JaninoRelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataProvider;
import org.apache.calcite.rel.metadata.RelMetadataQuery;
import org.apache.calcite.rel.metadata.RelMetadataQueryBase;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.NlsString;
import org.jspecify.annotations.Nullable;

/**
 * The expression builder of ASAP's own clusters. Its literals take any text, whatever Calcite's
 * default charset is.
 *
 * <p>Calcite refuses a literal outside its type's charset, which is ISO-8859-1 unless a property of
 * the whole JVM says otherwise. Values are Java strings either way. Giving our types another
 * charset would make them incomparable with those of Calcite's adapters, and put {@code
 * _UTF-8'...'} into the SQL that those send to a database.
 */
public class AsapRexBuilder extends RexBuilder {
  public AsapRexBuilder(RelDataTypeFactory types) {
    super(types);
  }

  /** Returns a new cluster, and leaves the metadata provider of the caller's thread as it was. */
  public RelOptCluster cluster(RelOptPlanner planner, RelMetadataProvider metadata) {
    JaninoRelMetadataProvider before = RelMetadataQueryBase.THREAD_PROVIDERS.get();
    RelOptCluster cluster = RelOptCluster.create(planner, this);
    cluster.setMetadataProvider(metadata);
    cluster.setMetadataQuerySupplier(
        () -> new RelMetadataQuery(JaninoRelMetadataProvider.of(metadata)));
    if (before != null) {
      RelMetadataQueryBase.THREAD_PROVIDERS.set(before);
    }
    return cluster;
  }

  /** Returns a new cluster for algebra that is only built and read. */
  public RelOptCluster cluster() {
    return cluster(
        new HepPlanner(HepProgram.builder().build()), DefaultRelMetadataProvider.INSTANCE);
  }

  @Override
  @SuppressWarnings("rawtypes") // Calcite's signature.
  protected RexLiteral makeLiteral(@Nullable Comparable value, RelDataType type, SqlTypeName kind) {
    return super.makeLiteral(
        value instanceof NlsString text && !fits(text.getValue(), type)
            ? new AnyText(text.getValue(), type)
            : value,
        type,
        kind);
  }

  @Override
  public RexNode makeLiteral(
      @Nullable Object value, RelDataType type, boolean allowCast, boolean trim) {
    return super.makeLiteral(
        value instanceof String text && !fits(text, type) ? new AnyText(text, type) : value,
        type,
        allowCast,
        trim);
  }

  private static boolean fits(String text, RelDataType type) {
    Charset charset = type.getCharset();
    return charset == null
        || CharMatcher.ascii().matchesAllOf(text)
        || charset.newEncoder().canEncode(text);
  }

  /** A text that passes for one in its type's charset. */
  private static final class AnyText extends NlsString {
    private final Charset declared;

    AnyText(String value, RelDataType type) {
      super(value, null, type.getCollation());
      this.declared = requireNonNull(type.getCharset());
    }

    @Override
    public Charset getCharset() {
      return declared;
    }

    @Override
    public String getCharsetName() {
      return declared.name();
    }
  }
}
