// Runs one job. The next has a worker of its own, so a trap leaves nothing broken behind.

import { decode, Files, initSync, run } from "../target/bindings/engine_playground.js";
import type { Job, Message } from "./protocol.js";

/** A busy worker hears no message, and shared memory needs a server's headers. But it can see a blob vanish. */
function exists(blob: string): boolean {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", blob, false);
    request.send();
    return true;
  } catch {
    return false;
  }
}

onmessage = ({ data: { engine, task, lifeline } }: MessageEvent<Job>): void => {
  // The worker of a page that is opened as a file sees no blob, so the page must end it.
  const canWatch = exists(lifeline);
  let panic: string | undefined;
  const tell = (message: Message): void => postMessage(message);
  const host = {
    isStopped: (): boolean => canWatch && !exists(lifeline),
    post(json: string): void {
      const message = JSON.parse(json) as Message;
      if (message.kind === "panic") panic = message.cause;
      else tell(message);
    },
  };
  Object.assign(globalThis, { host });
  if (!canWatch) tell({ kind: "deaf" });
  try {
    initSync({ module: engine });
    if ("decode" in task) {
      decode(task.decode.name, task.decode.content);
    } else {
      const files = new Files();
      for (const { name, role, content } of task.files) files.add(name, role, content);
      run(JSON.stringify(task.request), files);
    }
  } catch (trap) {
    const help = `the command has more of both. The cause: ${panic ?? String(trap)}`;
    tell({ kind: "remark", level: "unknown", message: "this needs more memory or stack than a browser gives", help });
  }
  tell({ kind: "done" });
};
