package io.asap.bench.promql;

import com.google.common.base.Ascii;
import com.google.common.io.ByteStreams;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/**
 * HTTP/1.1 on one kept socket. A client library would take longer than the answers that are timed.
 */
public final class Connection implements AutoCloseable {
  /**
   * What a server answered.
   *
   * @param path the header {@code X-Asap-Path}, or nothing
   */
  @SuppressWarnings("ArrayRecordComponent") // A copy would be timed.
  public record Reply(int status, String path, byte[] body) {
    public boolean succeeded() {
      return status / 100 == 2;
    }
  }

  private final int port;
  private Socket socket;
  private InputStream in;
  private OutputStream out;

  Connection(int port) throws IOException {
    this.port = port;
    open();
  }

  private void open() throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    in = new BufferedInputStream(socket.getInputStream(), 1 << 16);
    out = new BufferedOutputStream(socket.getOutputStream(), 1 << 16);
  }

  void reopen() throws IOException {
    socket.close();
    open();
  }

  public byte[] get(String target) throws IOException {
    return demand("GET " + target, "", new byte[0]);
  }

  /** Sends a form, and returns the reply whatever its status. */
  public Reply post(String route, String form) throws IOException {
    return exchange(
        "POST " + route,
        "Content-Type: application/x-www-form-urlencoded\r\n",
        form.getBytes(StandardCharsets.UTF_8));
  }

  public void write(byte[] request) throws IOException {
    demand(
        "POST /api/v1/write",
        """
        Content-Type: application/x-protobuf\r
        Content-Encoding: snappy\r
        X-Prometheus-Remote-Write-Version: 0.1.0\r
        """,
        request);
  }

  private byte[] demand(String request, String headers, byte[] body) throws IOException {
    Reply reply = exchange(request, headers, body);
    if (!reply.succeeded()) {
      throw new IOException(
          request + ": " + reply.status + " " + new String(reply.body, StandardCharsets.UTF_8));
    }
    return reply.body;
  }

  private Reply exchange(String request, String headers, byte[] body) throws IOException {
    String sized = body.length == 0 ? "" : "Content-Length: " + body.length + "\r\n";
    out.write(
        (request + " HTTP/1.1\r\nHost: localhost\r\n" + headers + sized + "\r\n")
            .getBytes(StandardCharsets.UTF_8));
    out.write(body);
    out.flush();
    int status = Integer.parseInt(line().substring("HTTP/1.1 ".length(), "HTTP/1.1 200".length()));
    Map<String, String> given = new HashMap<>();
    for (String line = line(); !line.isEmpty(); line = line()) {
      int colon = line.indexOf(':');
      given.put(Ascii.toLowerCase(line.substring(0, colon)), line.substring(colon + 1).strip());
    }
    byte[] reply =
        given.containsKey("transfer-encoding")
            ? chunks()
            : bytes(Integer.parseInt(given.getOrDefault("content-length", "0")));
    // VictoriaMetrics ends every connection after two minutes.
    if (Ascii.equalsIgnoreCase(given.getOrDefault("connection", ""), "close")) {
      reopen();
    }
    return new Reply(status, given.getOrDefault("x-asap-path", ""), reply);
  }

  private byte[] chunks() throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (int length = -1; length != 0; line()) {
      length = Integer.parseInt(line(), 16);
      body.write(bytes(length));
    }
    return body.toByteArray();
  }

  private byte[] bytes(int length) throws IOException {
    byte[] bytes = new byte[length];
    ByteStreams.readFully(in, bytes);
    return bytes;
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next; (next = in.read()) != '\n'; line.append((char) next)) {
      if (next < 0) {
        throw new EOFException("the server closed the connection");
      }
    }
    return line.toString().strip();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
