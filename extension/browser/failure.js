/** A failure that the popup has words for: `kind` is a key of FAILURES in popup/failure-view.js. */
export class Failure extends Error {
  constructor(kind, message = "") {
    super(message);
    this.kind = kind;
  }
}

/** An error as plain data, which can go into a message or a note. */
export function described(error) {
  return { kind: error instanceof Failure ? error.kind : "failed", message: error.message };
}
