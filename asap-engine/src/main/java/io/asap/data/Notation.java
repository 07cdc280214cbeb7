package io.asap.data;

import io.asap.input.Times;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import org.jspecify.annotations.Nullable;

/**
 * What a source declares about the way its files write times and numbers. What is null is inferred.
 *
 * @param zone the zone of times that name none
 * @param timeFormat the format of times that are not ISO
 * @param timeUnit the unit of times that are numbers
 */
public record Notation(
    ZoneId zone,
    @Nullable DateTimeFormatter timeFormat,
    Times.@Nullable Unit timeUnit,
    @Nullable DecimalMark decimalMark) {}
