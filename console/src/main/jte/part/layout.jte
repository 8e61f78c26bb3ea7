@import dev.heddle.api.Gap
@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.Scope
@import gg.jte.Content
@import java.util.List
@param Scope scope
@param String title
@param String section = ""
@param String assets = ""
@param Content body
<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <meta name="htmx-config" content='{"includeIndicatorStyles": false, "allowEval": false, "historyEnabled": false, "attributesToSettle": [], "defaultSettleDelay": 0}'>
  <title>${title} · Heddle</title>
  <link rel="icon" href="/assets/icon.svg">
  <script src="/assets/console.js"></script>
  <script src="/assets/htmx.min.js" defer></script>
  @for(String asset : assets.split(" "))
    @if(asset.endsWith(".css"))
      <link rel="stylesheet" href="/assets/${asset}">
    @elseif(asset.endsWith(".js"))
      <script src="/assets/${asset}" defer></script>
    @endif
  @endfor
  <link rel="stylesheet" href="/assets/console.css">
</head>
<body>
<a class="skip" href="#main">Skip to the page</a>
<header>
  <a class="brand" href="/"><img src="/assets/icon.svg" alt="" width="22" height="22">Heddle</a>
  <nav aria-label="Sections">
    @for(String name : List.of("Overview", "Queues", "Applications", "Nodes", "Fleet"))
      <a href="${scope.link(Links.section(name))}" aria-current="${name.equals(section) ? "page" : null}">${name}</a>
    @endfor
  </nav>
  <form action="/search" role="search">
    <input id="search" name="q" type="search" aria-label="Search" placeholder="Name, id, node or audit line  ( / )">
  </form>
  <button id="theme" class="plain" type="button">Light / dark</button>
  <span id="user" class="note"></span>
  <button id="sign-out" class="plain" type="button" hidden>Sign out</button>
</header>
<p id="message" role="alert" hidden></p>
<main id="main">
  @if(scope.isMany())
    <nav id="clusters" class="choices" aria-label="Cluster">
      <a href="${scope.switchTo(null, Links.section(section))}" aria-current="${scope.chosen() == null ? "true" : null}">All clusters</a>
      @for(String name : scope.names())
        <a href="${scope.switchTo(name, Links.section(section))}" aria-current="${name.equals(scope.chosen()) ? "true" : null}">${name}</a>
      @endfor
    </nav>
  @endif
  <div id="gaps">
    @for(Gap gap : scope.gaps())
      <p class="card wait text">${gap.describe()}</p>
    @endfor
  </div>
  ${body}
</main>
</body>
</html>
