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

/**
 * HTTP/1.1 on one kept socket. A client library would take longer than the answers that are timed.
 */
final class Connection implements AutoCloseable {
  private final Socket socket;
  private final InputStream in;
  private final OutputStream out;

  Connection(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setTcpNoDelay(true);
    in = new BufferedInputStream(socket.getInputStream(), 1 << 16);
    out = new BufferedOutputStream(socket.getOutputStream(), 1 << 16);
  }

  byte[] get(String target) throws IOException {
    return exchange("GET " + target, "", new byte[0]);
  }

  void write(byte[] request) throws IOException {
    exchange(
        "POST /api/v1/write",
        "Content-Type: application/x-protobuf\r\nContent-Encoding: snappy\r\nContent-Length: "
            + request.length
            + "\r\n",
        request);
  }

  private byte[] exchange(String request, String headers, byte[] body) throws IOException {
    out.write(
        (request + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n")
            .getBytes(StandardCharsets.UTF_8));
    out.write(body);
    out.flush();
    String status = line();
    int length = 0;
    boolean chunked = false;
    for (String line = line(); !line.isEmpty(); line = line()) {
      String header = Ascii.toLowerCase(line);
      if (header.startsWith("content-length:")) {
        length = Integer.parseInt(header.substring(header.indexOf(':') + 1).strip());
      }
      chunked |= header.equals("transfer-encoding: chunked");
    }
    byte[] reply = chunked ? chunks() : bytes(length);
    if (!status.startsWith("HTTP/1.1 2")) {
      throw new IOException(request + ": " + status + new String(reply, StandardCharsets.UTF_8));
    }
    return reply;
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
