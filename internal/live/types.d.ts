// What Go sends to the scripts. Each group names the Go file that has the same types, with their comments.

// internal/live/live.go

type Tag = { name: string; color: string };
type Column = Tag & { sums: number[]; under?: Column[] };
type Pin = { token: number; tag: string; not: boolean };
type Chain = { start: number[]; end: number[]; steps: number[][] };
type Marginals = Chain & {
  tokens: string[];
  tags: Tag[];
  columns: Column[];
  pins: Pin[] | null;
  tagOf: number[];
  joins: string[];
  emissions: number[][][];
};

type Row = Tag & { parent: string; depth: number; added: boolean; fine: string[] };
type Label = { name: string; tag: string; fine: string[]; count: number };
type TagSet = { name: string; isCorpus: boolean; labels: Label[] };
type Explorer = { rows: Row[]; tagSets: TagSet[]; editor?: string };

// internal/widget/widget.go, and the part of anywidget's model that the scripts use

type Answer = { id: string; reply?: unknown; error?: string };
type Model = {
  get(key: "picture"): string;
  send(message: { id: string; request: unknown }): void;
  on(event: "msg:custom", hear: (answer: Answer) => void): void;
};
type Widget = { initialize?(context: { model: Model }): () => void; render?(context: { model: Model; el: HTMLElement }): () => void };

// internal/annotator/protocol.go

type Extent = { start: number; end: number };
type Span = Extent & { label: string; color: string; guess: boolean };
type Sentence = { number: number; words: string[]; spaced: boolean[]; spans: Span[] };
type Choice = { label: string; color: string; under: Choice[] };
type Card = Sentence & { id: number; version: number; current: boolean; choices: Choice[]; remarks: string[]; suggestion?: string };
type Listing = { sentences: Sentence[]; offset: number; total: number };
type Counts = {
  corpus: string;
  review: boolean;
  saved: number;
  changed: number;
  left: number;
  guesses: number;
  right: number;
  models: number;
  working?: string;
  trouble?: string;
};
type CardAction =
  | { do: "mark" | "relabel"; span: Extent; label: string; typed: boolean; nest: boolean }
  | { do: "suggest" | "undo" | "accept" | "skip" };
type AnnotatorRequest =
  | { do: "show" | "status" }
  | { do: "open"; number: number }
  | { do: "list"; query: string; offset: number }
  | (CardAction & { card: number; version: number });
type AnnotatorReply = { counts: Counts; card?: Card; list?: Listing; before: number; end?: string; stale?: string };

// internal/hierarchyeditor/editor.go

type Move = { tag: string; from: string; to: string };
type EditorRequest =
  | { do: "show" | "undo" | "discard" | "stop" }
  | { do: "move"; move: Move }
  | { do: "whatif"; model: string; on: string }
  | { do: "keep"; name: string };
type EditorReply = {
  explorer: Explorer;
  name: string;
  moves: Move[];
  changes: string[];
  changed: string[];
  commands: string[];
  models: string[];
  kept?: string;
  whatif?: { commands: string[]; working?: string; html?: string; error?: string };
};
