@import dev.heddle.api.ClusterView
@import dev.heddle.api.Notice
@import dev.heddle.api.Vitals
@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.Measure
@import dev.heddle.console.pages.Overview
@import dev.heddle.console.pages.Scope
@import dev.heddle.console.pages.Show
@param Overview page
@param Scope scope
!{Vitals.Sample now = page.vitals().now();}
@template.part.layout(scope = scope, title = "Overview", section = "Overview", assets = "uPlot.min.css uPlot.iife.min.js charts.js", body = @`
  <div class="heading">
    <h1>Overview</h1>
    <nav class="choices" aria-label="Time shown">
      @for(Overview.Span span : Overview.Span.values())
        <a href="${scope.link("?span=" + span)}" aria-current="${span == page.span() ? "true" : null}">${span.label}</a>
      @endfor
    </nav>
  </div>
  @template.part.live(id = "overview", body = @`
    <div class="tiles">
      @for(Measure measure : Measure.values())
        <div class="card">
          <small>${Show.word(measure)} granted</small>
          <strong>${measure.show(now.granted())}</strong> of ${measure.show(now.capacity())}
          @template.part.bar(measure.of(now.granted()), measure.of(now.capacity()))
        </div>
      @endfor
      <a class="card" href="${scope.link("/applications?state=ACCEPTED,RUNNING")}">
        <small>Applications</small><strong>${page.cluster().runningApplications()}</strong> running, ${page.cluster().waitingApplications()} waiting
      </a>
      <a class="card" href="${scope.link("/nodes")}"><small>Nodes</small><strong>${Show.number(page.cluster().nodes())}</strong> in service</a>
      <div class="card" title="Free on nodes where even the smallest container does not fit">
        <small>Stranded</small><strong>${Show.memory(now.stranded().memoryMb())}</strong> and ${Show.cores(now.stranded().cores())}
      </div>
    </div>
    @if(!scope.isOne())
      <section id="members" class="card">
        <table>
          <thead><tr><th>Cluster</th><th class="number">Nodes</th><th>Memory granted</th><th>Cores granted</th><th>Applications</th><th>Version</th></tr></thead>
          <tbody>
          @for(String name : page.members().keySet())
            !{ClusterView member = page.members().get(name);}
            <tr>
              <td><a href="${Links.in(name, "/")}">${name}</a></td>
              <td class="number">${Show.number(member.nodes())}</td>
              @for(Measure measure : Measure.values())
                <td>${measure.show(member.used())} of ${measure.show(member.capacity())}@template.part.bar(measure.of(member.used()), measure.of(member.capacity()))</td>
              @endfor
              <td><a href="${Links.in(name, "/applications?state=ACCEPTED,RUNNING")}">${member.runningApplications()} run, ${member.waitingApplications()} wait</a></td>
              <td>${member.version()}</td>
            </tr>
          @endfor
          </tbody>
        </table>
      </section>
    @endif
    <div class="columns">
      @for(Measure measure : Measure.values())
        <section class="card">
          <h2>${Show.word(measure)}</h2>
          <div class="chart" role="img" aria-label="${Show.word(measure)} asked, granted and used over time" data-measure="${measure}" data-series="${page.series(measure)}"></div>
        </section>
      @endfor
    </div>
    <section class="card">
      <h2>Needs attention</h2>
      @if(page.notices().isEmpty())
        <p class="note">Nothing does.</p>
      @endif
      <ul class="notices">
        @for(Notice notice : page.notices())
          <li><a href="${notice.page()}">${notice.title()}</a> <small>@template.part.time(notice.atMillis())</small><p class="text clamped">${notice.cause()}</p></li>
        @endfor
      </ul>
    </section>
    <p class="note">${scope.chosen() == null ? "Heddle" : "Version"} ${page.cluster().version()}, active since @template.part.time(page.cluster().startedAtMillis())</p>
  `)
`)
