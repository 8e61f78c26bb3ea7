@import dev.heddle.api.ApplicationView
@import dev.heddle.console.pages.ApplicationPages
@import dev.heddle.console.pages.Scope
@import dev.heddle.console.pages.Show
@import dev.heddle.console.request.Parameters
@import java.util.List
@param ApplicationPages.Listing page
@param Scope scope
!{Parameters query = page.query();}
@template.part.layout(scope = scope, title = "Applications", section = "Applications", body = @`
  <div class="heading">
    <h1>Applications</h1>
    <a class="button" href="/trace">Trace</a>
    <a class="button" href="/applications.csv${query.with("after", null)}">CSV</a>
  </div>
  <form class="filters">
    <label>Name contains<input name="text" value="${query.text("text")}"></label>
    <label>State
      <select name="state">
        <option value="">Any</option>
        @for(String states : List.of("ACCEPTED,RUNNING", "ACCEPTED", "RUNNING", "FINISHED,FAILED,KILLED"))
          <option value="${states}" selected="${states.equals(query.text("state"))}">${states.startsWith("FIN") ? "Ended" : states.contains(",") ? "Live" : Show.word(states)}</option>
        @endfor
      </select>
    </label>
    <label>Outcome
      <select name="verdict">
        <option value="">Any</option>
        @for(ApplicationView.Outcome outcome : ApplicationView.Outcome.values())
          <option value="${outcome}" selected="${outcome.name().equals(query.text("verdict"))}">${Show.word(outcome)}</option>
        @endfor
      </select>
    </label>
    @for(String name : List.of("User", "Queue", "Type", "Tag", "Cause"))
      !{String key = name.toLowerCase(java.util.Locale.ROOT);}
      <label>${name}<input name="${key}" value="${query.text(key)}" size="8"></label>
    @endfor
    <label>Within hours<input name="withinHours" type="number" min="1" value="${query.text("withinHours")}"></label>
    @template.part.chosen(scope)
    <button>Filter</button>
  </form>
  @template.part.live(id = "applications", on = query.text("text") == null && query.text("after") == null, body = @`
    @if(page.applications().missing() != null && scope.gaps().isEmpty())
      <p class="card wait text">Older applications are missing. ${page.applications().missing()}</p>
    @endif
    <section class="card">
      @if(page.applications().items().isEmpty())
        <p class="note">@if(query.values().isEmpty())None yet. Try <code>heddle run -- echo hello</code>.@else None matches.@endif</p>
      @else
        @template.part.applications(page.applications().items())
      @endif
    </section>
    @if(page.applications().next() != null)
      <a class="button" rel="next" href="${query.with("after", page.applications().next())}">Older</a>
    @endif
  `)
`)
