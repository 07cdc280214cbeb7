package io.asap.server.api;

import org.eclipse.jetty.http.HttpStatus;

/** A request that is not served, with the status and the error type that Prometheus would give. */
public final class ApiException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public final int status;
  public final String type;

  public ApiException(int status, String type, String message) {
    super(message, null, false, false);
    this.status = status;
    this.type = type;
  }

  public static ApiException badData(String message) {
    return new ApiException(HttpStatus.BAD_REQUEST_400, "bad_data", message);
  }

  public static ApiException tooLarge(String what, long limit, String cure) {
    return new ApiException(
        HttpStatus.PAYLOAD_TOO_LARGE_413,
        "bad_data",
        "%s is over %d bytes; %s".formatted(what, limit, cure));
  }

  public static ApiException unanswerable(String message) {
    return new ApiException(HttpStatus.UNPROCESSABLE_ENTITY_422, "execution", message);
  }

  /** A sender repeats a write after a 503, whereas by default it drops one after a 429. */
  public static ApiException unavailable(String message) {
    return new ApiException(HttpStatus.SERVICE_UNAVAILABLE_503, "unavailable", message);
  }

  public static ApiException timeout(String message) {
    return new ApiException(HttpStatus.SERVICE_UNAVAILABLE_503, "timeout", message);
  }
}
