package io.asap.calibration;

import io.asap.workload.InputException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import javax.management.JMException;
import javax.management.ObjectName;

/** Reads what this process uses. */
final class ProcessMeters {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  /** The serial collector leaves fillers in place of some garbage, but for one in so many times. */
  private static final int SERIAL_COLLECTIONS = 4;

  private static final boolean IS_SERIAL =
      ManagementFactory.getGarbageCollectorMXBeans().stream()
          .anyMatch(collector -> collector.getName().equals("MarkSweepCompact"));

  private ProcessMeters() {}

  /** Returns this thread's CPU time, which other load changes far less than the time of day. */
  static long cpuNanos() {
    return THREADS.getCurrentThreadCpuTime();
  }

  static long cpuNanosOf(Runnable work) {
    long start = cpuNanos();
    work.run();
    return cpuNanos() - start;
  }

  /**
   * Returns the size of all live objects. The heap's own figure would not do: even a full
   * collection leaves some garbage in it.
   */
  static long liveBytes() {
    for (int i = 0; IS_SERIAL && i < SERIAL_COLLECTIONS; i++) {
      System.gc();
    }
    try {
      Object histogram =
          ManagementFactory.getPlatformMBeanServer()
              .invoke(
                  new ObjectName("com.sun.management:type=DiagnosticCommand"),
                  "gcClassHistogram",
                  new Object[] {null},
                  new String[] {String[].class.getName()});
      String text = histogram.toString().strip();
      return Long.parseLong(text.substring(text.lastIndexOf(' ') + 1));
    } catch (JMException | NumberFormatException e) {
      throw new InputException("this Java cannot count its objects; calibrate on an OpenJDK", e);
    }
  }
}
