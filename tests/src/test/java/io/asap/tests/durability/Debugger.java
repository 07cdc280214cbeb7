package io.asap.tests.durability;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.MoreCollectors;
import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.request.BreakpointRequest;
import com.sun.jdi.request.ClassPrepareRequest;
import io.asap.tests.serve.Api;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Makes a server that a test has started fail at a chosen place, with no hook in the product. */
final class Debugger implements AutoCloseable {
  static final String OPTION =
      "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";

  /** The server waits for the debugger before it starts. */
  static final String WAITING_OPTION = OPTION.replace("suspend=n", "suspend=y");

  private static final Pattern PORT = Pattern.compile("dt_socket at address: (\\d+)");

  private final VirtualMachine machine;

  Debugger(Server server) throws Exception {
    Api.await("the debugger's port", () -> PORT.matcher(server.messages()).find());
    Matcher port = PORT.matcher(server.messages());
    assertThat(port.find()).isTrue();
    AttachingConnector socket =
        Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(connector -> connector.transport().name().equals("dt_socket"))
            .collect(MoreCollectors.onlyElement());
    Map<String, Connector.Argument> arguments = socket.defaultArguments();
    arguments.get("hostname").setValue("127.0.0.1");
    arguments.get("port").setValue(port.group(1));
    machine = socket.attach(arguments);
  }

  /** Has one of the next calls of a method throw. The result is done when that has happened. */
  Future<?> throwOutOfMemory(String type, String method, int call) {
    breakAt(type, method, call);
    FutureTask<?> task = new FutureTask<>(this::throwAtBreakpoint);
    new Thread(task).start();
    return task;
  }

  private void breakAt(String type, String method, int call) {
    BreakpointRequest breakpoint =
        machine
            .eventRequestManager()
            .createBreakpointRequest(
                machine.classesByName(type).get(0).methodsByName(method).get(0).location());
    breakpoint.addCountFilter(call);
    breakpoint.enable();
  }

  /**
   * Lets a waiting server run up to a call of a method. The result is done once it stands there.
   */
  Future<?> runTo(String type, String method, int call) {
    ClassPrepareRequest loading = machine.eventRequestManager().createClassPrepareRequest();
    loading.addClassFilter(type);
    loading.enable();
    FutureTask<?> task =
        new FutureTask<>(
            () -> {
              while (true) {
                EventSet events = machine.eventQueue().remove();
                if (events.iterator().next() instanceof BreakpointEvent) {
                  return true;
                } else if (events.iterator().next() instanceof ClassPrepareEvent) {
                  breakAt(type, method, call);
                }
                events.resume();
              }
            });
    new Thread(task).start();
    return task;
  }

  private boolean throwAtBreakpoint() throws Exception {
    while (true) {
      EventSet events = machine.eventQueue().remove();
      if (events.iterator().next() instanceof BreakpointEvent hit) {
        // The JVM keeps some ready for when it cannot make one.
        String error = OutOfMemoryError.class.getName();
        hit.thread().stop(machine.classesByName(error).get(0).instances(1).get(0));
        events.resume();
        return true;
      }
      events.resume();
    }
  }

  @Override
  public void close() {
    machine.dispose();
  }
}
