@import dev.heddle.console.pages.ApplicationPages
@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.Scope
@import dev.heddle.console.request.Parameters
@param ApplicationPages.Logs page
@param Scope scope
!{Parameters query = page.query();}
@template.part.layout(scope = scope, title = "Logs of " + page.application().name(), section = "Applications", assets = "logs.js", body = @`
  <div class="heading">
    <h1>Logs of <a href="${Links.application(page.application().id())}">${page.application().name()}</a><small>${page.application().id()}</small></h1>
    @if(page.search().isPresent())
      <a class="button" href="${page.search().get()}" rel="noreferrer">Search shipped logs</a>
    @endif
  </div>
  <form class="filters">
    <label>Container
      <select name="container">
        <option value="">All</option>
        @for(String container : page.containers())
          <option selected="${container.equals(query.text("container"))}">${container}</option>
        @endfor
      </select>
    </label>
    <label>File<input name="file" value="${query.text("file")}" placeholder="All" size="10"></label>
    <label>Lines that contain<input name="text" value="${query.text("text")}" size="30"></label>
    <label class="check"><input name="whole" type="checkbox" value="true" checked="${query.flag("whole")}">From the start</label>
    <button>Show</button>
    <span id="log-status" class="note" role="status"></span>
  </form>
  <pre id="log" class="screen" tabindex="0" aria-label="Log lines" data-source="/api/v1/applications/${page.application().id()}/logs"></pre>
`)
