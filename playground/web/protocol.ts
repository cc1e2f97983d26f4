// What the page and the worker say to each other. `src/actions.rs` and `src/host.rs` are the other side.

export type Action = "survey" | "check" | "solve" | "why" | "explain" | "generate" | "draw" | "trace";

export interface Request {
  action: Action;
  name: string;
  text: string;
  ask?: unknown;
  case?: number;
  about?: [string, string];
  seed?: number;
  grade?: string;
  plan?: Plan;
  csvHeader?: string;
}

/** An optimisation's best solution so far and its bound, which only the engine reads. */
export interface Plan {
  case: number;
  best: string;
  bound: string | null;
}

export interface Attachment {
  name: string;
  /** `named` where the spec names it, or `data`, `log` or `table NAME`. It is empty until the user has chosen. */
  role: string;
  content: Uint8Array;
}

/** A request, or a dropped spec that is to become text. */
export type Task = { request: Request; files: Attachment[] } | { decode: Attachment };

export interface Job {
  engine: WebAssembly.Module;
  task: Task;
  /** The address of a blob that the page revokes to stop the job. */
  lifeline: string;
}

export interface Remark {
  kind: "remark";
  level: "error" | "warning" | "unknown";
  message: string;
  help?: string | null;
  file?: string | null;
  place?: [line: number, column: number] | null;
}

export type Message =
  | Remark
  | { kind: "answers"; text: string; json: string; csv: string; csvHeader: string }
  | { kind: "picture"; case: number; svg: string }
  | { kind: "page"; html: string }
  | { kind: "spec"; text: string }
  | { kind: "tables"; names: string[] }
  | { kind: "foreign"; problem: string }
  | { kind: "progress"; case: number; text: string }
  | ({ kind: "plan" } & Plan)
  | { kind: "bound"; case: number; bound: string }
  | { kind: "draft"; text: string }
  | { kind: "deaf" }
  | { kind: "panic"; cause: string }
  | { kind: "done" };
