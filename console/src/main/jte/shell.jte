@import dev.heddle.api.ContainerView
@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.Scope
@param ContainerView page
@param Scope scope
@template.part.layout(scope = scope, title = "Shell in " + page.id(), section = "Applications", assets = "xterm.css xterm.js xterm-addon-fit.js shell.js", body = @`
  <div class="heading">
    <h1>Shell <small><a href="${Links.application(Links.applicationOf(page.id()))}">${page.id()}</a> on <a href="${Links.node(page.node())}">${page.node()}</a></small></h1>
    <span id="shell-status" class="note" role="status"></span>
    <button id="open-shell" class="member" data-source="${Links.shell(page.id())}">Open a shell</button>
  </div>
  @template.part.signIn()
  <p class="note">It runs as the container's user, within its limits, and is recorded. F6 takes the keyboard out of it.</p>
  <div class="screen"><div id="terminal"></div></div>
`)
