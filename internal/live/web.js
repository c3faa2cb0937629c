/**
 * Shows a widget as the whole page, with a model that sends its messages over HTTP. module.go writes the call.
 * @param {Widget} widget
 */
export const fillPage = (widget) => {
  const headers = { Authorization: `Bearer ${new URLSearchParams(location.search).get("token")}`, "Content-Type": "application/json" };
  /** @type {(answer: Answer) => void} */
  let hear = () => {};
  /** @type {Model} */
  const model = {
    get: () => "",
    on: (_, listener) => {
      hear = listener;
    },
    send: (message) => {
      fetch("/message", { method: "POST", headers, body: JSON.stringify(message) })
        .then((response) => response.json())
        .then(hear, () => hear({ id: message.id }));
    },
  };
  widget.render?.({ model, el: document.body });
  /** @type {HTMLElement | null} */ (document.querySelector("[tabindex]"))?.focus();
};
