// Pages work without this script. It keeps parts of them fresh, by asking the
// server for the page again, and never makes markup out of data.
"use strict";

// ask fetches the page again. While the server fails or stays silent, the page
// says so, and stops showing progress that nobody has reported.
async function ask(request) {
  const patience = setTimeout(() => showReachable(false), request ? 60000 : 10000);
  let answered = false;
  try {
    const response = await fetch(location.href, { ...request, headers: { "Prism-Refresh": "1" } });
    answered = response.status < 500 || response.headers.has("Prism-Page"); // or else a proxy has spoken
    if (!answered) throw new Error(response.statusText);
    return response;
  } finally {
    clearTimeout(patience);
    showReachable(answered);
  }
}

function showReachable(reachable) {
  const banner = document.getElementById("unreachable");
  if (banner.hidden === reachable) return;
  banner.hidden = reachable;
  banner.textContent = reachable ? "" : "Prism does not answer, so this page may be out of date.";
}

// leaving is set once a form has been sent, whose answer will be the next page.
let leaving = false;

// refresh replaces the parts that have an attribute with those of a new copy of
// the page. It leaves the focus, and what is being typed, as they are.
async function refresh(attribute, request, outdated = () => false) {
  const response = await ask(request);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (outdated()) return;
  const parts = [...document.querySelectorAll(`[${attribute}]`)];
  if (parts.some((part) => !page.getElementById(part.id))) {
    // The session or the draft has ended, perhaps by the very form that was sent.
    if (!leaving) location.assign(response.url);
    return;
  }
  const focused = document.activeElement;
  for (const part of parts) {
    const fresh = page.getElementById(part.id);
    // A notice answers what the user did, so a refresh that nobody asked for keeps it.
    if (!request) fresh.querySelector("#notice")?.replaceWith(document.getElementById("notice").cloneNode(true));
    if (response.ok || part.id === "notice") morph(part, fresh, focused); // a refused form keeps what was typed
  }
}

// morph changes only the nodes that differ, so that a click or a key that is
// under way still finds its control.
function morph(node, fresh, focused) {
  if (node.nodeName !== fresh.nodeName || node.id !== fresh.id) return node.replaceWith(fresh);
  if (node.nodeType !== Node.ELEMENT_NODE) return void (node.data = fresh.data);
  if (node.matches("input, select, textarea")) {
    if (node !== focused && !node.isEqualNode(fresh)) node.replaceWith(fresh);
    return;
  }
  if (node.matches("details.fold")) fresh.open = node.open;
  for (const name of node.getAttributeNames()) if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  const children = [...node.childNodes], wanted = [...fresh.childNodes];
  wanted.forEach((child, i) => (i < children.length ? morph(children[i], child, focused) : node.append(child)));
  children.slice(wanted.length).forEach((child) => child.remove());
}

async function follow() {
  for (let pause = 250; document.querySelector("[data-running]"); pause = Math.min(pause * 1.5, 2000)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (!document.hidden) await refresh("data-live").catch(() => {}); // the server may be restarting
  }
}

// One preview at a time is asked for, and a form is sent only after it, so that
// the server gets the changes in their order.
let previewing = null, stale = false;

function preview(form) {
  stale = true;
  previewing ??= (async () => {
    form.ariaBusy = "true";
    while (stale) {
      stale = false;
      await refresh("data-preview", { method: "POST", body: new URLSearchParams(new FormData(form)) }, () => stale).catch(() => {});
    }
    form.ariaBusy = previewing = null;
  })();
}

document.addEventListener("change", ({ target }) => {
  if (target.form?.matches("[data-previewed]")) preview(target.form);
  if (target.form?.matches("[data-auto]")) target.form.requestSubmit();
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (submitter?.value === "preview") {
    event.preventDefault();
    preview(form);
  } else if (previewing) {
    event.preventDefault();
    previewing.then(() => setTimeout(() => form.requestSubmit(submitter)));
  } else if (form.ariaBusy) {
    event.preventDefault(); // a second click must not start a second run
  } else if (form.getAttribute("method") === "post") {
    form.ariaBusy = "true";
    leaving = true;
  }
});

addEventListener("pageshow", () => {
  leaving = false;
  document.querySelectorAll("[aria-busy]").forEach((form) => (form.ariaBusy = null));
});

document.addEventListener("keydown", (event) => {
  const search = document.querySelector("[type=search]");
  if (event.key === "/" && search && !event.target.matches("input, select, textarea")) {
    event.preventDefault();
    search.focus();
  }
});

follow();
