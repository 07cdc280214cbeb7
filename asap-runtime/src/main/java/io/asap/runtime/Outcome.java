package io.asap.runtime;

import io.asap.binary.Decoder;
import io.asap.binary.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apiguardian.api.API;

/**
 * What one query came to at one time.
 *
 * @param answer without rows if there is an error
 * @param error why the query has no answer on this data, if it has none
 */
@API(status = API.Status.STABLE)
public record Outcome(String query, long time, Answer answer, Optional<String> error) {
  @API(status = API.Status.INTERNAL)
  public void write(Encoder out) {
    out.writeString(query);
    out.writeLong(time);
    out.writeEach(answer.rows(), out::writeRow);
    out.writeEach(answer.warnings(), out::writeString);
    out.writeString(answer.membership().name());
    answer.scoreErrors().write(out);
    out.writeValue(error.orElse(null));
  }

  @API(status = API.Status.INTERNAL)
  public static Outcome read(Decoder in) {
    String query = in.readString();
    long time = in.readLong();
    List<Object[]> rows = new ArrayList<>();
    in.readEach(() -> rows.add(in.readRow()));
    List<String> warnings = new ArrayList<>();
    in.readEach(() -> warnings.add(in.readString()));
    Answer answer =
        new Answer(rows, warnings, Membership.valueOf(in.readString()), ScoreErrors.read(in));
    return new Outcome(query, time, answer, Optional.ofNullable((String) in.readValue()));
  }
}
