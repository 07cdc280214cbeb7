package io.asap.runtime;

import java.util.List;
import org.apiguardian.api.API;

/**
 * The result of one evaluation.
 *
 * @param rows in Calcite's internal form; they may be kept for later answers, so must not be
 *     changed
 * @param warnings what the states that it rests on had to say, each once
 * @param membership whether a top-k in it is known to have the right items
 */
@API(status = API.Status.STABLE)
public record Answer(
    List<Object[]> rows,
    List<String> warnings,
    @API(status = API.Status.INTERNAL) Membership membership,
    @API(status = API.Status.INTERNAL) ScoreErrors scoreErrors) {}
