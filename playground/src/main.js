// The page: keeps the settings, the editors and the link in step.

import { createEditor, setText, underline } from "./editor.js";
import { EXAMPLES } from "./examples.js";

const CHOICES = {
  from: { wgsl: "WGSL", hlsl: "HLSL", glsl: "GLSL", spvasm: "SPIR-V" },
  to: { wgsl: "WGSL", hlsl: "HLSL", glsl: "GLSL", msl: "MSL", spvasm: "SPIR-V" },
  stage: { "": "any", vertex: "vertex", fragment: "fragment", compute: "compute", geometry: "geometry", mesh: "mesh" },
};

const [form, example, share, status] = ["settings", "example", "share", "status"].map((id) => document.getElementById(id));
const fields = [...form.elements].filter((field) => field.name);
const source = createEditor(document.getElementById("source"), update);
const output = createEditor(document.getElementById("output"));
const compiler = new Worker("compiler.js", { type: "module" });
let isBusy = true;

function read() {
  const values = fields.map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value]);
  return { ...Object.fromEntries(values), source: source.state.doc.toString() };
}

function load(state) {
  for (const field of fields) {
    if (field.type === "checkbox") field.checked = Boolean(state[field.name]);
    else field.value = state[field.name] ?? "";
  }
  setText(source, state.source);
  update();
}

function loadLink() {
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  load("source" in state ? state : Object.values(EXAMPLES)[0]);
}

// One request is out at a time. If the state has moved on when it is answered, the next follows.
function update() {
  share.textContent = "Copy link";
  if (!isBusy) compiler.postMessage(read());
  isBusy = true;
}

compiler.onmessage = ({ data: { request, code, messages, failed, milliseconds } }) => {
  isBusy = false;
  if (JSON.stringify(request) !== JSON.stringify(read())) return update();
  setText(output, code);
  underline(source, messages);
  status.classList.toggle("failed", Boolean(failed));
  status.value = failed ? "Does not compile" : `${milliseconds.toFixed(1)} ms`;
};
compiler.onerror = () => (status.value = "The compiler cannot be loaded");

share.onclick = async () => {
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(read()).filter(([, value]) => value !== false))}`);
  const copied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  share.textContent = copied ? "Copied" : "The link is in the address bar";
};
example.onchange = () => {
  load(EXAMPLES[example.value]);
  example.value = "";
};
form.oninput = update;
form.onsubmit = (event) => event.preventDefault();
onhashchange = loadLink;

for (const [name, labels] of Object.entries(CHOICES)) {
  form.elements[name].append(...Object.entries(labels).map(([value, label]) => new Option(label, value)));
}
example.append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
loadLink();
