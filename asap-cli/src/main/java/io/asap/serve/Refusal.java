package io.asap.serve;

import org.eclipse.jetty.http.HttpStatus;

/** A request that is not served, with the status and the error type that Prometheus would give. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  final int status;
  final String type;

  Refusal(int status, String type, String message) {
    super(message, null, false, false);
    this.status = status;
    this.type = type;
  }

  static Refusal badData(String message) {
    return new Refusal(HttpStatus.BAD_REQUEST_400, "bad_data", message);
  }

  static Refusal tooLarge(String what, long limit, String cure) {
    return new Refusal(
        HttpStatus.PAYLOAD_TOO_LARGE_413,
        "bad_data",
        "%s is over %d bytes; %s".formatted(what, limit, cure));
  }

  static Refusal unanswerable(String message) {
    return new Refusal(HttpStatus.UNPROCESSABLE_ENTITY_422, "execution", message);
  }

  /** A sender repeats a write after a 503, whereas by default it drops one after a 429. */
  static Refusal unavailable(String message) {
    return new Refusal(HttpStatus.SERVICE_UNAVAILABLE_503, "unavailable", message);
  }

  static Refusal timeout(String message) {
    return new Refusal(HttpStatus.SERVICE_UNAVAILABLE_503, "timeout", message);
  }
}
