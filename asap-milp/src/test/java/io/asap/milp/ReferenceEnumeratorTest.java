package io.asap.milp;

import static io.asap.milp.Draw.feed;
import static org.assertj.core.api.Assertions.assertThat;

import io.asap.selection.Problem;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReferenceEnumeratorTest {
  private final Draw draw = new Draw();

  @Test
  void listsOneProducerPerInputAndOnlyWhatIsValid() {
    int small = draw.leaf("small", 1, 0);
    int large = draw.leaf("large", 2, 0);
    List<Problem.Feed> sizes = List.of(feed(small, 0.02, 0), feed(large, 0.01, 0));
    int ratio = draw.operator(0, List.of(sizes, sizes));
    draw.query("q", 0.03, draw.unary(0), ratio);
    ReferenceEnumerator enumerator = new ReferenceEnumerator(draw.problem());
    assertThat(enumerator.selections().map(selection -> selection.producers().get(ratio)))
        .containsExactly(List.of(small, large), List.of(large, small), List.of(large, large));
    assertThat(enumerator.cheapest().orElseThrow().producers()).containsOnlyKeys(ratio, large);
  }

  @Test
  void stopsEarly() {
    for (int query = 0; query < 100; query++) {
      draw.query("q" + query, 0, draw.leaf("a", 1, 0), draw.leaf("b", 1, 0));
    }
    assertThat(new ReferenceEnumerator(draw.problem()).selections().limit(5).toList())
        .hasSize(5)
        .doesNotHaveDuplicates();
  }
}
