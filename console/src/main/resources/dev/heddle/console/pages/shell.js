// Joins xterm to a shell. Binary frames are the terminal's bytes, and a text frame gives its size.
"use strict";

(() => {
  const MAX_FRAME_BYTES = 32 * 1024;

  const button = document.getElementById("open-shell");
  const status = document.getElementById("shell-status");
  const element = document.getElementById("terminal");
  const terminal = new Terminal({fontFamily: "ui-monospace, monospace", fontSize: 14, theme: {background: "#10141b"}});
  const fit = new FitAddon.FitAddon();
  let socket;

  const send = data => socket?.readyState === WebSocket.OPEN && socket.send(data);
  const sendSize = () => send(JSON.stringify({columns: terminal.cols, rows: terminal.rows}));

  element.terminal = terminal;
  terminal.loadAddon(fit);
  terminal.open(element);
  fit.fit();
  addEventListener("resize", () => fit.fit());
  terminal.onResize(sendSize);
  terminal.onData(text => {
    const bytes = new TextEncoder().encode(text);
    for (let from = 0; from < bytes.length; from += MAX_FRAME_BYTES) send(bytes.subarray(from, from + MAX_FRAME_BYTES));
  });
  terminal.attachCustomKeyEventHandler(event => {
    if (event.key === "F6") document.querySelector("h1 a").focus();
    return event.key !== "F6";
  });

  button.addEventListener("click", async () => {
    button.disabled = true;
    const reply = await fetch(button.dataset.source, {method: "POST", headers: heddle.headers()})
      .catch(() => new Response("The server does not answer.", {status: 503}));
    const text = await reply.text();
    heddle.say(reply.ok ? "" : text);
    button.disabled = reply.ok;
    if (!reply.ok) return;
    socket = new WebSocket(location.origin.replace(/^http/, "ws") + text);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      status.textContent = "Connected.";
      sendSize();
      terminal.focus();
    };
    socket.onmessage = message => terminal.write(new Uint8Array(message.data));
    socket.onclose = closed => {
      status.textContent = `Closed: ${closed.reason || "the connection was lost"}`;
      button.disabled = false;
    };
  });
})();
