const patience = 8000; // milliseconds
const unanswered = "tagloom does not answer. If it was stopped or its kernel restarted, run the command again; nothing saved is lost.";

/**
 * Returns a function that sends a request to Go, and gives its reply. late is called with a message while a reply is overdue.
 * @template Request, Reply
 * @param {Model} model
 * @param {(message: string) => void} late
 * @returns {(request: Request) => Promise<Reply>}
 */
export const connect = (model, late) => {
  // Every window hears every answer, so each has IDs of its own.
  const prefix = Math.random().toString(36).slice(2);
  /** @type {Map<string, (answer: Answer) => void>} */
  const waiting = new Map();
  let sent = 0;
  model.on("msg:custom", (answer) => waiting.get(answer.id)?.(answer));
  return (request) =>
    new Promise((resolve, reject) => {
      const id = `${prefix}-${sent++}`;
      const overdue = setTimeout(late, patience, unanswered);
      /** @type {(answer: Answer) => void} */
      const hear = ({ reply, error }) => {
        clearTimeout(overdue);
        waiting.delete(id);
        if (reply) resolve(/** @type {Reply} */ (reply));
        else reject(new Error(error ?? unanswered));
      };
      waiting.set(id, hear);
      try {
        model.send({ id, request });
      } catch {
        hear({ id }); // the comm has closed
      }
    });
};

/** @type {(error: unknown) => string} Returns an error's message as a sentence. */
export const said = (error) => {
  const message = error instanceof Error ? error.message : String(error);
  const capitalised = message.replace(/^(the|there|this|that|a|training) /, (word) => word[0].toUpperCase() + word.slice(1)); // not a name
  return /[.?]$/.test(message) ? capitalised : `${capitalised}.`;
};
