package io.asap.server.http;

import com.google.common.primitives.Bytes;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/**
 * A connection of the server to itself. It knows only the server's own way to reply, since a whole
 * HTTP client would take as long to compile as what it is meant to warm.
 */
final class OwnConnection implements Closeable {
  private static final String LENGTH = "Content-Length: ";

  private final Socket socket = new Socket(Proxy.NO_PROXY);
  private final InputStream in;

  OwnConnection(InetSocketAddress address) throws IOException {
    socket.setTcpNoDelay(true);
    socket.connect(address);
    in = new BufferedInputStream(socket.getInputStream());
  }

  /** Returns whether a GET succeeds. Each header ends with its line break. */
  boolean get(String target, String headers) throws IOException {
    return exchange("GET " + target, headers, new byte[0]);
  }

  boolean post(String target, String headers, String type, byte[] body) throws IOException {
    String content = "Content-Type: " + type + "\r\n" + LENGTH + body.length + "\r\n";
    return exchange("POST " + target, headers + content, body);
  }

  private boolean exchange(String request, String headers, byte[] body) throws IOException {
    String head = request + " HTTP/1.1\r\nHost: localhost\r\nAccept: */*\r\n" + headers + "\r\n";
    socket.getOutputStream().write(Bytes.concat(head.getBytes(StandardCharsets.UTF_8), body));
    boolean succeeded = line().startsWith("HTTP/1.1 2");
    long length = 0;
    for (String header = line(); !header.isEmpty(); header = line()) {
      if (header.startsWith(LENGTH)) {
        length = Long.parseLong(header.substring(LENGTH.length()));
      }
    }
    in.skipNBytes(length);
    return succeeded;
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new EOFException();
      }
      line.append((char) next);
    }
    return line.toString().strip();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
