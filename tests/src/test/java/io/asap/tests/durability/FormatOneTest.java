package io.asap.tests.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.common.collect.Iterables;
import io.asap.tests.serve.Api;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Opens a data folder of format 1, which is never written again. It has 480 scrapes, 5 s apart: 360
 * in a checkpoint, and the rest in the log of a server that was killed. In scrape i, from 1 on,
 * {@code counter} is i modulo 100, and {@code gauge} and {@code unplanned} are i / 8. Its plan was
 * chosen under other costs, with another size of sketch.
 */
class FormatOneTest {
  private static final long END = 1_700_000_040_000L + 480 * 5000;

  @TempDir Path folder;

  @Test
  void opensWhole() throws Exception {
    unpack();
    try (Server server = new Server(folder)) {
      Api api = server.connect();

      assertThat(value(api, "sum_over_time(counter[1h])")).isEqualTo(4 * 4950 + 3240);
      assertThat(value(api, "resets(counter[1h])")).isEqualTo(4);
      assertThat(value(api, "quantile_over_time(0.5, gauge[1h])"))
          .isCloseTo(240.5 / 8, withinPercentage(1));
      assertThat(value(api, "sum_over_time(unplanned{job='api'}[15m])"))
          .isEqualTo(180 * (301 + 480) / 16.0);
    }
  }

  private static double value(Api api, String query) throws Exception {
    return Iterables.getOnlyElement(api.query(query, END).vector().values());
  }

  private void unpack() throws IOException {
    try (InputStream workload = FormatOneTest.class.getResourceAsStream("format-1.yaml");
        ZipInputStream zip =
            new ZipInputStream(FormatOneTest.class.getResourceAsStream("format-1.zip"))) {
      Files.copy(workload, folder.resolve("workload.yaml"));
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = folder.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        Files.copy(zip, file);
      }
    }
  }
}
