// Choosing one of a connection's objects fills in what to read.
"use strict";

document.addEventListener("change", ({ target }) => {
  if (target.id !== "object" || !target.value) return;
  const { selector, text } = target.form.elements;
  text.value = selector.value === "QUERY" ? target.value : target.selectedOptions[0].textContent;
});
