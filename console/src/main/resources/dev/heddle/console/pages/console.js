// What every page has: the theme, signing in, refreshing, local times and keys. It runs before the page is drawn.
"use strict";

const heddle = {
  /** The token is kept by origin, so users' pages on this host's other ports never see it. */
  headers: () => ({"HX-Request": "true", ...(localStorage.token && {Authorization: `Bearer ${localStorage.token}`})}),

  say(text) {
    const message = document.getElementById("message");
    message.textContent = text;
    message.hidden = !text;
  },

  /** Runs for each such element, now and whenever a refresh or a change of theme calls for it. */
  draw(selector, paint) {
    const all = () => document.querySelectorAll(selector).forEach(paint);
    ["DOMContentLoaded", "htmx:afterSwap", "redraw"].forEach(event => document.addEventListener(event, all));
    addEventListener("resize", all);
  },
};

(() => {
  const root = document.documentElement;
  const dark = matchMedia("(prefers-color-scheme: dark)");

  function applyTheme() {
    root.dataset.theme = localStorage.theme ?? (dark.matches ? "dark" : "light");
    document.dispatchEvent(new Event("redraw"));
  }

  async function signIn() {
    const offered = location.hash.match(/^#token=(\w+)$/);
    if (offered) {
      localStorage.token = offered[1];
      history.replaceState(null, "", location.pathname + location.search);
    }
    const shown = localStorage.token;
    const reply = await fetch("/signed-in", {headers: heddle.headers()});
    const visitor = reply.ok ? await reply.json() : {};
    // A link was opened meanwhile, here or in another tab, and this answer says nothing of its token.
    if (localStorage.token !== shown) return signIn();
    // This page was made before the manager knew its reader. A browser that keeps no cookies tries only once.
    if (visitor.isNew && !sessionStorage.reloaded) {
      sessionStorage.reloaded = "true";
      location.reload();
      return;
    }
    sessionStorage.removeItem("reloaded");
    if (visitor.user) {
      root.classList.add("signed-in");
      root.classList.toggle("administers", visitor.administrator);
      document.getElementById("sign-out").hidden = !localStorage.token;
      const user = document.getElementById("user");
      // Once for each user: what listens loads afresh, over anything typed into it.
      if (user.textContent !== visitor.user) {
        user.textContent = visitor.user;
        document.body.dispatchEvent(new Event("signed-in"));
      }
    } else if (localStorage.token && (reply.ok || reply.status === 401)) {
      localStorage.removeItem("token");
      heddle.say("You have been signed out: the manager no longer takes your token. Open the link that heddle console prints.");
    }
  }

  async function signOut() {
    await fetch("/sign-out", {method: "POST", headers: heddle.headers()});
    localStorage.removeItem("token");
    location.reload();
  }

  const isRefresh = event => event.detail.elt.classList.contains("live");

  /** A refresh must not take a click, the keyboard's place or a selection from a reader. */
  function isInUse(region) {
    return document.hidden || region.matches(":active, :has(:focus-visible)") || !getSelection().isCollapsed;
  }

  applyTheme();
  dark.addEventListener("change", applyTheme);
  addEventListener("load", () => {
    addEventListener("hashchange", signIn);
    signIn();
  });

  heddle.draw("time", time => {
    const moment = new Date(time.dateTime);
    const today = moment.toDateString() === new Date().toDateString();
    time.textContent = moment.toLocaleString([], {dateStyle: today ? undefined : "medium", timeStyle: "medium"});
    time.title = time.dateTime;
  });

  document.addEventListener("htmx:configRequest", event => {
    Object.assign(event.detail.headers, heddle.headers());
    if (event.detail.elt.getAttribute("hx-get") === "?") event.detail.path = location.pathname + location.search;
  });
  document.addEventListener("htmx:beforeRequest", event => {
    if (!isRefresh(event)) heddle.say("");
    else if (isInUse(event.detail.elt)) event.preventDefault();
  });
  document.addEventListener("htmx:beforeSwap", event => {
    if (isRefresh(event) && isInUse(event.detail.elt)) event.detail.shouldSwap = false;
  });
  let isStale = false;
  document.addEventListener("htmx:afterRequest", event => {
    // htmx's own verdict is unset for a reply that sends the browser to another page.
    if (Math.floor(event.detail.xhr.status / 100) !== 2) {
      heddle.say(event.detail.xhr.responseText || "The server does not answer.");
      isStale = isRefresh(event);
    } else if (isStale) {
      heddle.say("");
      isStale = false;
    }
  });

  document.addEventListener("input", event => {
    if (event.target.id === "draft") document.getElementById("apply")?.remove();
  });
  document.addEventListener("click", event => {
    if (event.target.id === "theme") {
      localStorage.theme = root.dataset.theme === "dark" ? "light" : "dark";
      applyTheme();
    } else if (event.target.id === "sign-out") {
      signOut();
    }
  });
  document.addEventListener("keydown", event => {
    if (event.key === "/" && !event.target.matches("input, textarea, select")) {
      event.preventDefault();
      document.getElementById("search").focus();
    }
  });
})();
