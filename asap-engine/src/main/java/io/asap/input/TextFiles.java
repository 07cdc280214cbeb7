package io.asap.input;

import io.asap.workload.InputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/** Reads a text file, gzipped or not, in UTF-8 or UTF-16, with any line endings. */
public final class TextFiles {
  private static final int MAX_MEBIBYTES = 1024;

  private TextFiles() {}

  /**
   * Returns the text of a file, with no byte order mark and with every line ended by {@code \n}.
   */
  public static String read(Path file) {
    return read(file, MAX_MEBIBYTES);
  }

  /** Like {@link #read(Path)}, with a lower limit on the size of the text. */
  public static String read(Path file, int maxMebibytes) {
    byte[] bytes = bytes(file, maxMebibytes);
    if (startsWith(bytes, 'P', 'K', 3, 4) || startsWith(bytes, 0xD0, 0xCF, 0x11, 0xE0)) {
      throw new InputException(
          file + ": this is a spreadsheet or a ZIP archive; save it as text, such as CSV");
    }
    String text = decode(file, bytes);
    if (text.indexOf('\0') >= 0) {
      throw new InputException(
          "%s:%d: a NUL character shows that this is not text; save it as UTF-8"
              .formatted(file, lineAt(text, text.indexOf('\0'))));
    }
    // Files that were joined keep a mark at the start of each part.
    return text.replace("\uFEFF", "").replace("\r\n", "\n").replace('\r', '\n');
  }

  /** Returns the line, counted from 1, that holds a position. */
  public static int lineAt(CharSequence text, int position) {
    return 1 + (int) text.chars().limit(position).filter(c -> c == '\n').count();
  }

  private static byte[] bytes(Path file, int maxMebibytes) {
    try (InputStream in = Files.newInputStream(file)) {
      checkSize(file, Files.size(file), maxMebibytes);
      byte[] bytes = readAll(file, in, maxMebibytes);
      if (!startsWith(bytes, 0x1F, 0x8B)) {
        return bytes;
      }
      try (InputStream unzipped = new GZIPInputStream(new ByteArrayInputStream(bytes), 1 << 16)) {
        return readAll(file, unzipped, maxMebibytes);
      } catch (IOException e) {
        throw new InputException(
            file + ": the gzip data is damaged or cut short; copy it again", e);
      }
    } catch (NoSuchFileException e) {
      throw new InputException(file + ": no such file; check the path", e);
    } catch (AccessDeniedException e) {
      throw new InputException(file + ": permission denied; make it readable", e);
    } catch (IOException e) {
      throw new InputException(file + ": cannot be read: " + e.getMessage(), e);
    }
  }

  private static byte[] readAll(Path file, InputStream in, int maxMebibytes) throws IOException {
    byte[] bytes = in.readNBytes((maxMebibytes << 20) + 1);
    checkSize(file, bytes.length, maxMebibytes);
    return bytes;
  }

  private static void checkSize(Path file, long bytes, int maxMebibytes) {
    if (bytes > (long) maxMebibytes << 20) {
      throw new InputException(
          file + ": holds more than " + maxMebibytes + " MiB of text; split it");
    }
  }

  private static String decode(Path file, byte[] bytes) {
    Charset charset = charsetOf(bytes);
    String text = new String(bytes, charset);
    if (text.indexOf('\uFFFD') >= 0) {
      CharBuffer valid = CharBuffer.allocate(text.length());
      if (charset.newDecoder().decode(ByteBuffer.wrap(bytes), valid, true).isError()) {
        throw new InputException(
            "%s:%d: this is not valid %s; save the file as UTF-8"
                .formatted(file, lineAt(text, valid.position()), charset));
      }
    }
    return text;
  }

  /** UTF-16 shows in its byte order mark, or else in the zero byte of a first ASCII character. */
  private static Charset charsetOf(byte[] bytes) {
    if (bytes.length < 2) {
      return StandardCharsets.UTF_8;
    } else if (startsWith(bytes, 0xFE, 0xFF) || bytes[0] == 0) {
      return StandardCharsets.UTF_16BE;
    } else if (startsWith(bytes, 0xFF, 0xFE) || bytes[1] == 0) {
      return StandardCharsets.UTF_16LE;
    }
    return StandardCharsets.UTF_8;
  }

  private static boolean startsWith(byte[] bytes, int... prefix) {
    return bytes.length >= prefix.length
        && IntStream.range(0, prefix.length).allMatch(i -> bytes[i] == (byte) prefix[i]);
  }
}
