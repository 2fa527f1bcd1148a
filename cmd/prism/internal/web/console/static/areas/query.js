// The query page runs its SQL without leaving the page, so that the editor stays
// as it is, Cancel is in reach, and a reload never runs a statement again.
"use strict";

(() => {
  const editor = document.getElementById("editor");
  if (!editor) return;
  const [answers, cancel] = ["answers", "cancel"].map((id) => document.getElementById(id));
  const post = (path, submitter) => fetch(path, { method: "POST", body: new URLSearchParams(new FormData(editor, submitter)) });

  function say(text, className) {
    answers.replaceChildren(Object.assign(document.createElement("p"), { className, textContent: text }));
  }

  function setRunning(running) {
    for (const button of editor.querySelectorAll("button:not(#cancel)")) button.disabled = running;
    cancel.hidden = !running;
  }

  async function receive(response) {
    const name = response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)[1];
    if (name) {
      const href = URL.createObjectURL(await response.blob());
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      return say(`The rows are in ${name}.`, "notice success");
    }
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("answers");
    if (fresh) return answers.replaceChildren(...fresh.childNodes);
    say("Nothing has run, because your session has ended or the page is out of date. Copy your SQL, and reload the page.", "notice failed");
  }

  editor.addEventListener("submit", async (event) => {
    event.preventDefault();
    event.stopPropagation();
    if (!cancel.hidden) return;
    const focused = document.activeElement;
    const sent = post("/query", event.submitter);
    setRunning(true);
    if (focused === event.submitter) cancel.focus();
    say("Running…", "faint");
    try {
      await receive(await sent);
    } catch {
      say("The server stopped answering. Activities lists any change that was made.", "notice failed");
    }
    const waiting = document.activeElement === cancel;
    setRunning(false);
    if (waiting) event.submitter?.focus();
  });

  cancel.addEventListener("click", () => post("/query/cancel").catch(() => {})); // the run reports a server that is down

  editor.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) editor.requestSubmit();
  });
})();
