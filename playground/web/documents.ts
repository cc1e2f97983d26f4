// The examples, specs from links, and the user's edits to either, which outlast a reload.

import { get, set } from "idb-keyval";
import { compressToEncodedURIComponent as pack, decompressFromEncodedURIComponent as unpack } from "lz-string";

import type { Attachment } from "./protocol.js";

/** Every file of `specs/`, by its path there. */
declare const SPECS: Record<string, string>;

const FIRST = "puzzles/sudoku.ron";
const LINK = "#spec=";
const KINDS: [string, RegExp][] = [
  ["Puzzles", /^(puzzles\/|nonogram|money|talks|model-(fifteen|jugs|river|keypad))/],
  ["Plans", /^(jobs\/|job-shop|nurses|roster|flatzinc|model-(assembly|tardiness|tour|windows))/],
  ["Logs", /^(pump|clock-noisy|model-log)/],
  ["Contest problems", /^(calendar|clock|polylines)/],
  ["States and moves", /./],
];

export interface Source {
  /** What its edits are kept under. */
  key: string;
  /** The example that it is or comes from, whose files it may name. */
  example: string;
  original: string;
  isLink: boolean;
}

export function examplesByKind(): [string, string[]][] {
  const paths = Object.keys(SPECS).filter((path) => path.endsWith(".ron"));
  const kindOf = (path: string): string | undefined => KINDS.find(([, pattern]) => pattern.test(path))?.[0];
  return KINDS.map(([kind]) => [kind, paths.filter((path) => kindOf(path) === kind).sort()]);
}

export function example(path: string): Source {
  const known = Object.hasOwn(SPECS, path) ? path : FIRST;
  return { key: known, example: known, original: SPECS[known], isLink: false };
}

/** That of the address, or else the one that was open last. It is undefined for a link that has been cut. */
export function current(): Source | undefined {
  if (!location.hash.startsWith(LINK)) return example(recall("open") ?? FIRST);
  const [, path, original] = /^(.*)\n([^]*)\n$/.exec(unpack(location.hash.slice(LINK.length)) ?? "") ?? [];
  return original === undefined ? undefined : { key: location.hash, example: example(path).example, original, isLink: true };
}

export function link(source: Source, text: string): string {
  return location.href.split("#")[0] + LINK + pack(`${source.example}\n${text}\n`);
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The files in the example's folder that are no specs. */
export function filesBeside({ example }: Source): Attachment[] {
  const folder = example.slice(0, -nameOf(example).length);
  return Object.entries(SPECS)
    .filter(([path]) => path === folder + nameOf(path) && !path.endsWith(".ron"))
    .map(([path, text]) => ({ name: nameOf(path), role: "named", content: new TextEncoder().encode(text) }));
}

export function recall(key: string): string | undefined {
  try {
    return localStorage.getItem(`engine ${key}`) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Whether the browser has kept it. */
export function remember(key: string, text: string): boolean {
  try {
    localStorage.setItem(`engine ${key}`, text);
    return true;
  } catch {
    return false;
  }
}

export async function recallFiles({ key }: Source): Promise<Attachment[]> {
  return (await get<Attachment[]>(`engine ${key}`).catch(() => undefined)) ?? [];
}

export function rememberFiles({ key }: Source, files: Attachment[]): Promise<void> {
  return set(`engine ${key}`, files);
}
