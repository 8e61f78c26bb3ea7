// Follows the logs that the page's address chooses. Lines only ever become text nodes.
"use strict";

(async () => {
  const TAIL_BYTES = 64 * 1024;
  const MAX_CHARS = 2_000_000;

  const log = document.getElementById("log");
  const status = document.getElementById("log-status");
  const query = new URLSearchParams(location.search);
  const wanted = (query.get("text") ?? "").toLowerCase();
  const isWhole = query.has("whole") || wanted !== "";
  let source = "";
  let chars = 0;
  let hasDropped = false;

  function marked(text) {
    const parts = [];
    const folded = text.toLowerCase();
    let from = 0;
    for (let at; wanted && folded.length === text.length && (at = folded.indexOf(wanted, from)) >= 0; from = at + wanted.length) {
      const mark = document.createElement("mark");
      mark.textContent = text.slice(at, at + wanted.length);
      parts.push(text.slice(from, at), mark);
    }
    return [...parts, text.slice(from)];
  }

  function append({container, file, lines}) {
    const block = document.createElement("div");
    if (source !== `${container}/${file}`) {
      source = `${container}/${file}`;
      block.appendChild(document.createElement("b")).textContent = source;
    }
    marked(lines.join("\n") + "\n").forEach(part => block.append(part));
    chars += log.appendChild(block).textContent.length;
    while (chars > MAX_CHARS && log.firstChild !== block) {
      chars -= log.removeChild(log.firstChild).textContent.length;
      hasDropped = true;
    }
  }

  const describe = state => `${state} ${hasDropped ? "Only the latest lines are kept here." : isWhole ? "" : "Each file starts near its end."}`;

  query.delete("whole");
  query.set("follow", "true");
  if (!isWhole) query.set("tailBytes", TAIL_BYTES);
  try {
    status.textContent = "Waiting for lines.";
    const reply = await fetch(`${log.dataset.source}?${query}`);
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let done = false, value; !done;) {
      ({done, value = "\n"} = await reader.read());
      const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
      const lines = (rest + value).split("\n");
      rest = lines.pop();
      for (const entry of lines.filter(Boolean).map(line => JSON.parse(line))) {
        if (entry.message) throw new Error(entry.message);
        append(entry);
      }
      if (isAtEnd) log.scrollTop = log.scrollHeight;
      const text = describe(done ? (source ? "That is all." : "No line matches.") : "Following.");
      if (status.textContent !== text) status.textContent = text;
    }
  } catch (failure) {
    status.textContent = failure.message;
  }
})();
