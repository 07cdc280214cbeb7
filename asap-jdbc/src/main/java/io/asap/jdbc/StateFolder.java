package io.asap.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import io.asap.binary.Decoder;
import io.asap.engine.Engine;
import io.asap.engine.LiveWorkload;
import io.asap.plan.Plan;
import io.asap.plan.PlanNode;
import io.asap.runtime.batch.Bytes;
import io.asap.runtime.dataflow.Identities;
import io.asap.store.DataFolder;
import io.asap.workload.InputException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Keeps a workload's states in a data folder, so that long chains need not fit in memory and the
 * next process need not build them again. Not thread-safe.
 *
 * <p>The tables have every row, so the folder has no log. Beside a checkpoint it notes what the
 * states were built from. They are used again only if all of that is still so.
 */
final class StateFolder implements AutoCloseable {
  private static final String PROGRESS = "progress";
  private static final byte[] NOTHING = {};

  private final DataFolder folder;
  private final HeldSamples samples;
  private final String terms;
  private final Consumer<String> warn;

  /** Whether the disk may have a note that lets the checkpoint be used. */
  private boolean noted = true;

  /** Opens a folder, and restores its checkpoint into states that have had no rows. */
  StateFolder(
      Path dir, Engine engine, KeptStates states, HeldSamples samples, Consumer<String> warn) {
    this.samples = samples;
    this.warn = warn;
    this.terms = termsOf(engine, states.live());
    this.folder = DataFolder.open(dir, DataFolder.Owner.DRIVER, states.live(), record -> {}, warn);
  }

  /** Returns a digest of what the states hold and check, and of where their rows come from. */
  private static String termsOf(Engine engine, LiveWorkload live) {
    Plan plan = live.plan();
    List<Object> terms =
        List.of(
            Identities.of(plan),
            plan.nodes().stream().map(PlanNode::retainedMillis).toList(),
            plan.deployment().latenessMillis(),
            live.write(runtime -> new TreeSet<>(runtime.facts().byIdentity().keySet())),
            engine.data().databases().addresses(),
            engine.data().databases().streams().stream()
                .map(stream -> stream.name() + stream.settlesAfter(plan.evidence()))
                .toList());
    return Hashing.sha256().hashUnencodedChars(terms.toString()).toString();
  }

  /** Returns whether the states that were restored can go on. If not, they must not be used. */
  boolean resume(KeptStates restored) {
    byte[] saved = folder.get(PROGRESS).orElse(NOTHING);
    Decoder in = Bytes.open(saved);
    return saved.length > 0
        && in.readString().equals(terms)
        && in.readLong() == samples.hash()
        && restored.restoreProgress(in);
  }

  /** Goes on with states that have had no rows. */
  void startOver(KeptStates states) {
    folder.startOver(states.live());
  }

  /** Saves the states if they have sealed enough since the last time. */
  void saveIfDue(KeptStates states) {
    if (folder.isCheckpointDue()) {
      save(states);
    }
  }

  /** If this is interrupted, the checkpoint is left without a note and is not used. */
  void save(KeptStates states) {
    noted = true;
    Runnable action =
        () -> {
          folder.put(PROGRESS, NOTHING);
          folder.checkpoint();
          folder.put(
              PROGRESS,
              Bytes.of(
                  out -> {
                    out.writeString(terms);
                    out.writeLong(samples.hash());
                    states.writeProgress(out);
                  }));
        };
    try {
      write(action);
    } catch (UncheckedIOException e) {
      // The tables have all that the states do, so no statement need fail.
      warn.accept(requireNonNull(e.getMessage()));
    }
  }

  /**
   * Keeps the saved states from being used again, whatever becomes of this process.
   *
   * @throws InputException if the folder cannot be written
   */
  void forget() {
    if (noted) {
      try {
        write(() -> folder.put(PROGRESS, NOTHING));
      } catch (UncheckedIOException e) {
        throw new InputException("the statement was not run: " + e.getMessage(), e);
      }
      noted = false;
    }
  }

  private void write(Runnable action) {
    folder.repair();
    action.run();
    folder.sync();
  }

  @Override
  public void close() {
    folder.close();
  }
}
