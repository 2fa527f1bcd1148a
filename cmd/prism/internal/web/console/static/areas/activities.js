"use strict";

{
  const mending = document.getElementById("mending");
  if (mending) {
    // The server keeps each cell that is not sent, so a wide table's form stays small.
    const untouched = [...mending.querySelectorAll("td :is(input:not([type=checkbox]), textarea):not([data-edited])")];
    const isEdited = (control) => control.value !== control.defaultValue;
    const unsent = () => !mending.ariaBusy && mending.querySelector("[data-edited]");
    mending.addEventListener("input", ({ target }) => untouched.includes(target) && target.toggleAttribute("data-edited", isEdited(target)));
    mending.addEventListener("formdata", ({ formData }) => untouched.forEach((control) => isEdited(control) || formData.delete(control.name)));
    addEventListener("beforeunload", (event) => unsent() && event.preventDefault());
  }

  // A picture that is wider than its page opens on its subject.
  const lineage = document.getElementById("lineage");
  if (lineage) {
    const subject = lineage.querySelector("[aria-current]").getBoundingClientRect(), frame = lineage.getBoundingClientRect();
    lineage.scrollLeft = subject.x + subject.width / 2 - (frame.x + frame.width / 2);
  }
}
