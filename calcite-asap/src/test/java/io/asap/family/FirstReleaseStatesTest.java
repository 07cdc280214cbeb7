package io.asap.family;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Interners;
import io.asap.family.catalog.Families;
import io.asap.family.topk.TopItems;
import io.asap.function.Statistic;
import io.asap.series.Labels;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

/** States of 1,000 rows that the first release wrote, at each family's smallest size. */
class FirstReleaseStatesTest {
  private static States restore(String name) throws IOException {
    SketchFamily family = (SketchFamily) Families.stored(name);
    States states = Fixture.direct(family, family.sizes().get(0), List.of());
    try (InputStream in =
        Fixture.class.getResourceAsStream(name + "-" + family.version() + ".bin")) {
      states.restore(Fixture.SLOT, Labels.decoder(in, Interners.newStrongInterner()));
    }
    return states;
  }

  /**
   * With another hash function, the same values would fall into other registers and count twice.
   */
  @Test
  void oldRegistersKnowTheirValuesAgain() throws IOException {
    Statistic count = new Statistic.DistinctEstimate(0.01);
    States states = restore("hll");
    assertThat(((Number) Fixture.read(states, count)).longValue()).isEqualTo(1022);

    for (long i = 0; i < 1000; i++) {
      states.addObject(Fixture.SLOT, 0, i % 2 == 0 ? "user" + i : (Object) i);
    }
    assertThat(((Number) Fixture.read(states, count)).longValue()).isEqualTo(1022);
  }

  @Test
  void oldCountsGoOn() throws IOException {
    States states = restore("frequent-items");
    states.addObject(Fixture.SLOT, 0, List.of("item0", 7L));

    assertThat(((TopItems) Fixture.read(states, new Statistic.TopK(1, true, false))).items())
        .containsExactly(new TopItems.Scored(List.of("item0"), 507.0));
  }
}
