/** A failure that the popup has a state for: `kind` is a key of FAILURES in popup/failure-view.js. */
export class Failure extends Error {
  constructor(kind, message = "") {
    super(message);
    this.kind = kind;
  }
}
