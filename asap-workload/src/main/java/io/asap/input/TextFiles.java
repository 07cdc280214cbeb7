package io.asap.input;

import io.asap.workload.InputException;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.EOFException;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedReader;

/** Reads a text file, gzipped or not, in UTF-8 or in what its byte order mark says. */
public final class TextFiles {
  /** Room for a day of a busy query log. */
  private static final int MAX_MEBIBYTES = 256;

  private TextFiles() {}

  /** Returns the whole text of a file, with every line ended by {@code \n}. */
  public static String read(Path file) {
    try (BufferedReader reader = open(file)) {
      checkSize(file, Files.size(file));
      String text = IOUtils.toString(new BoundedReader(reader, (MAX_MEBIBYTES << 20) + 1));
      checkSize(file, text.length());
      return text.replace("\r\n", "\n").replace('\r', '\n');
    } catch (IOException e) {
      throw fault(file, e);
    }
  }

  private static void checkSize(Path file, long size) {
    if (size > MAX_MEBIBYTES << 20) {
      throw new InputException(
          file + ": holds more than " + MAX_MEBIBYTES + " MiB of text; split it");
    }
  }

  /** Opens a file of any size. Its faults, also while it is read, are {@link InputException}s. */
  public static BufferedReader open(Path file) {
    InputStream bytes = InputStream.nullInputStream();
    try {
      bytes = new BufferedInputStream(Files.newInputStream(file));
      bytes.mark(2);
      boolean zipped = (bytes.read() | (bytes.read() << 8)) == GZIPInputStream.GZIP_MAGIC;
      bytes.reset();
      BOMInputStream text =
          BOMInputStream.builder()
              .setInputStream(zipped ? new GZIPInputStream(bytes, 1 << 16) : bytes)
              .setByteOrderMarks(
                  ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
              .get();
      Charset charset = Charsets.toCharset(text.getBOMCharsetName(), StandardCharsets.UTF_8);
      return new BufferedReader(new Checked(file, text, charset));
    } catch (IOException e) {
      IOUtils.closeQuietly(bytes);
      throw fault(file, e);
    }
  }

  /** Returns the line, counted from 1, that holds a position. */
  public static int lineAt(CharSequence text, int position) {
    return 1 + (int) text.chars().limit(position).filter(c -> c == '\n').count();
  }

  private static InputException fault(Path file, IOException e) {
    String problem = "cannot be read: " + e.getMessage();
    if (e instanceof NoSuchFileException) {
      problem = "no such file; check the path";
    } else if (e instanceof AccessDeniedException) {
      problem = "permission denied; make it readable";
    } else if (e instanceof ZipException || e instanceof EOFException) {
      problem = "the gzip data is damaged or cut short; copy it again";
    }
    return new InputException(file + ": " + problem, e);
  }

  /** Names the line of what is not text. Bad bytes are decoded as NUL, which no text holds. */
  private static final class Checked extends FilterReader {
    private final Path file;
    private final Charset charset;

    Checked(Path file, InputStream bytes, Charset charset) {
      super(
          new LineNumberReader(
              new InputStreamReader(
                  bytes,
                  charset
                      .newDecoder()
                      .onMalformedInput(CodingErrorAction.REPLACE)
                      .replaceWith("\0"))));
      this.file = file;
      this.charset = charset;
    }

    @Override
    public int read(char[] chars, int offset, int length) {
      int count;
      try {
        count = in.read(chars, offset, length);
      } catch (IOException e) {
        throw fault(file, e);
      }
      int end = offset;
      for (int i = offset; i < offset + count; i++) {
        if (chars[i] == '\0') {
          long later = (new String(chars, i, offset + count - i) + ".").lines().count() - 1;
          throw new InputException(
              "%s:%d: this is not valid %s text; save the file as UTF-8, and a spreadsheet as CSV"
                  .formatted(file, ((LineNumberReader) in).getLineNumber() + 1 - later, charset));
        } else if (chars[i] != ByteOrderMark.UTF_BOM) {
          // Files that were joined keep a mark at the start of each part.
          chars[end++] = chars[i];
        }
      }
      return count < 0 ? count : end - offset;
    }
  }
}
