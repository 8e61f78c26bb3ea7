@import dev.heddle.api.ApplicationView
@import dev.heddle.api.ContainerView
@import dev.heddle.api.Why
@import dev.heddle.console.pages.ApplicationPage
@import dev.heddle.console.pages.Links
@param ApplicationPage page
!{ApplicationView application = page.application();}
@if(page.hasFailed() || !page.failures().isEmpty())
  <section id="failure" class="card ${page.hasFailed() ? "bad" : "wait"}">
    <h2>${page.hasFailed() ? "Why it failed" : "Containers that failed"}</h2>
    @if(page.hasFailed() && !application.diagnostics().isBlank())
      <pre>${application.diagnostics().strip()}</pre>
    @endif
    @for(ContainerView failed : page.failures())
      <p><a href="${Links.logs(failed.id())}">${failed.id()}</a> on <a href="${Links.node(failed.node())}">${failed.node()}</a> ended with status ${failed.exitStatus()}</p>
      @if(!page.hasFailed() || !application.diagnostics().contains(failed.diagnostics().strip()))
        <pre>${failed.diagnostics().strip()}</pre>
      @endif
    @endfor
  </section>
@endif
@if(!page.why().reasons().isEmpty())
  <section id="why" class="card wait">
    <h2>Why it waits</h2>
    @for(Why.Reason reason : page.why().reasons())
      <p class="text">${reason.message()}</p>
      @if(reason.setting() != null)
        <p class="note">Governed by <code>${reason.setting()}</code></p>
      @endif
    @endfor
  </section>
@elseif(application.state() == ApplicationView.State.ACCEPTED && application.master() != null)
  <section id="why" class="card wait">
    <h2>Why it waits</h2>
    <p>Its master is starting on ${application.master().node()}, and has not registered yet. If that lasts, see <a href="${Links.logs(application.master().container())}">its logs</a>.</p>
  </section>
@elseif(!page.hasFailed() && !application.diagnostics().isBlank())
  <section class="card"><h2>Diagnostics</h2><pre>${application.diagnostics().strip()}</pre></section>
@endif
@if(application.logUpload() != null && !application.logUpload().failure().isEmpty())
  <section class="card wait"><h2>Its logs have not all been uploaded</h2><pre>${application.logUpload().failure()}</pre></section>
@endif
