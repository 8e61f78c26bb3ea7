@import dev.heddle.api.ApplicationView
@import dev.heddle.api.AttemptView
@import dev.heddle.api.ContainerView
@import dev.heddle.api.Management
@import dev.heddle.api.Usage
@import dev.heddle.console.pages.ApplicationPage
@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.Scope
@import dev.heddle.console.pages.Show
@param ApplicationPage page
@param Scope scope
!{ApplicationView application = page.application(); String address = Links.application(application.id());}
@template.part.layout(scope = scope, title = application.name(), section = "Applications", body = @`
  @template.part.live(id = "application", on = !application.state().hasEnded() || application.containers() > 0, body = @`
    <div class="heading">
      <h1>${application.name()} @template.part.state(application.status())<small>${application.id()}</small></h1>
      @if(application.trackingUrl() != null && !application.trackingUrl().contains("/node/containerlogs/"))
        <a class="button" href="/proxy/${application.id()}/">Its own page</a>
      @endif
      <a class="button" href="${address}/logs">Logs</a>
      @if(page.logSearch().isPresent())
        <a class="button" href="${page.logSearch().get()}" rel="noreferrer">Search shipped logs</a>
      @endif
      @if(!application.state().hasEnded())
        <button class="member danger" hx-post="${address}/kill" hx-confirm="Kill ${application.id()}?">Kill</button>
      @endif
    </div>
    @template.part.explanation(page)
    <div class="columns">
      <section class="card">
        <h2>Facts</h2>
        <dl>
          @if(application.cluster() != null)
            <dt>Cluster</dt>
            <dd id="cluster"><a href="${Links.in(application.cluster(), "/")}">${application.cluster()}</a> <small>${application.placement()}</small></dd>
          @endif
          <dt>User</dt><dd><a href="${Links.applications("user", application.user())}">${application.user()}</a></dd>
          <dt>Queue</dt><dd><a href="${Links.applications("queue", application.queue())}">${application.queue()}</a>, priority ${application.priority()}</dd>
          <dt>Type</dt><dd>${application.type()}</dd>
          <dt>Submitted</dt><dd>@template.part.time(application.submittedAtMillis())</dd>
          <dt>Time</dt><dd>${Show.span(application.submittedAtMillis(), application.endedAtMillis())}</dd>
          @if(!application.state().hasEnded())
            <dt>Progress</dt><dd>${Math.round(100 * application.progress())}% @template.part.bar(application.progress(), 1)</dd>
          @endif
          @if(application.deadlineMillis() != null)
            <dt>Deadline</dt><dd>@template.part.time(application.deadlineMillis())</dd>
          @endif
          @if(!application.tags().isEmpty())
            <dt>Tags</dt>
            <dd>@for(String tag : application.tags())<a class="tag" href="${Links.applications("tag", tag)}">${tag}</a> @endfor</dd>
          @endif
          <dt>Origin</dt><dd>@template.part.origin(application)</dd>
        </dl>
      </section>
      @template.part.use(page)
    </div>
    @template.part.timeline(page)
    @if(!page.children().isEmpty())
      <section class="card">
        <h2>Jobs that it caused <a href="/trace?subject=${application.id()}">as a tree</a></h2>
        @template.part.applications(page.children())
      </section>
    @endif
    <section class="card">
      <h2>Attempts</h2>
      <table>
        <thead><tr><th>Attempt</th><th>State</th><th>Started</th><th>Master</th><th>Diagnostics</th></tr></thead>
        <tbody>
        @for(AttemptView attempt : page.attempts())
          <tr>
            <td>${attempt.number()}</td>
            <td>@template.part.state(attempt.state())</td>
            <td>@template.part.time(attempt.startedAtMillis())</td>
            <td>
              @if(attempt.master() != null)
                <a href="${Links.node(attempt.master().node())}">${attempt.master().node()}</a> · <a href="${Links.logs(attempt.master().container())}">Logs</a>
              @endif
            </td>
            <td class="wide"><p class="text clamped">${attempt.diagnostics()}</p></td>
          </tr>
        @endfor
        </tbody>
      </table>
    </section>
    @if(!page.containers().items().isEmpty())
      <section id="containers" class="card">
        <h2>Containers</h2>
        <table>
          <thead><tr><th>Container</th><th>State</th><th>Node</th><th>Granted</th><th>Uses</th><th class="number">Time</th><th class="number">Exit</th><th></th></tr></thead>
          <tbody>
          @for(ContainerView container : page.containers().items())
            <tr>
              <td>${container.id()}</td>
              <td title="${container.diagnostics()}">@template.part.state(container.outcome())</td>
              <td><a href="${Links.node(container.node())}">${container.node()}</a></td>
              <td>${Show.size(container.size())}</td>
              <td>${page.usedBy(container).map(Usage.Used::memoryMb).map(Show::memory).orElse("")}</td>
              <td class="number">${Show.span(container.grantedAtMillis(), container.endedAtMillis())}</td>
              <td class="number">${container.exitStatus()}</td>
              <td>@template.part.containerLinks(container)</td>
            </tr>
          @endfor
          </tbody>
        </table>
        @if(page.containers().next() != null)
          <a class="button" rel="next" href="?after=${page.containers().next()}#containers">More containers</a>
        @endif
      </section>
    @endif
    @if(page.containers().missing() != null)
      <p class="note text">Some containers may be missing. ${page.containers().missing()}</p>
    @endif
    @if(!page.shells().isEmpty())
      <section id="shells" class="card">
        <h2>Shells</h2>
        <table>
          <thead><tr><th>When</th><th>Who</th><th>From</th><th>Container</th><th>Outcome</th></tr></thead>
          <tbody>
          @for(Management.ShellVisit visit : page.shells())
            <tr>
              <td>@template.part.time(visit.atMillis())</td><td>${visit.user()}</td><td>${visit.from()}</td><td>${visit.container()}</td>
              <td class="wide">${visit.refusal().isEmpty() ? "Allowed" : visit.refusal()}</td>
            </tr>
          @endfor
          </tbody>
        </table>
      </section>
    @endif
  `)
`)
