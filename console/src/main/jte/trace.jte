@import dev.heddle.api.Trace
@import dev.heddle.console.pages.ApplicationPages
@import dev.heddle.console.pages.Scope
@import java.util.List
@param ApplicationPages.Traced page
@param Scope scope
@template.part.layout(scope = scope, title = "Trace", section = "Applications", body = @`
  <h1>Trace</h1>
  <form class="filters">
    <label class="grow">An application, a container, a query, a trace id, or a line of HDFS's audit log<input name="subject" value="${page.subject()}"></label>
    <button>Trace</button>
  </form>
  @if(page.trace() != null)
    @for(Trace.Branch job : page.trace().jobs())
      <section class="card">
        @template.part.origin(job.application())
        @template.part.branches(List.of(job))
      </section>
    @endfor
    @if(page.trace().more())
      <p class="note">Some jobs may be left out.</p>
    @endif
  @endif
`)
