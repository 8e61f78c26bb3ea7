@import dev.heddle.api.QueueView
@import dev.heddle.api.Size
@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.Measure
@import dev.heddle.console.pages.QueuePages
@import dev.heddle.console.pages.Scope
@import dev.heddle.console.pages.Show
@import java.util.List
@param QueuePages.Tree page
@param Scope scope
!{Measure by = page.by(); double total = by.of(page.total());}
@template.part.layout(scope = scope, title = "Queues", section = "Queues", body = @`
  <div class="heading">
    <h1>Queues</h1>
    @if(!page.labels().isEmpty())
      <nav class="choices" aria-label="Label">
        <a href="${page.query().with("label", null)}" aria-current="${page.label().isEmpty() ? "true" : null}">No label</a>
        @for(String label : page.labels())
          <a href="${page.query().with("label", label)}" aria-current="${label.equals(page.label()) ? "true" : null}">${label}</a>
        @endfor
      </nav>
    @endif
    <nav class="choices" aria-label="Resource">
      @for(Measure measure : Measure.values())
        <a href="${page.query().with("by", measure)}" aria-current="${measure == by ? "true" : null}">${Show.word(measure)}</a>
      @endfor
    </nav>
    <a class="button" href="${scope.link("/queues/edit")}">Edit</a>
  </div>
  @template.part.live(id = "queues", body = @`
    <section class="card">
      <ul class="legend">
        <li class="busy">Granted</li><li class="reserved">Reserved</li><li class="wait">Waiting</li>
        <li class="guarantee">Guarantee</li><li class="share">Fair share</li><li class="track">Up to the maximum</li>
      </ul>
      <table class="queues">
        <thead>
        <tr>
          <th>Queue</th>@if(scope.isMany())<th>Cluster</th>@endif<th class="picture">Of ${by.show(page.total())}</th><th class="number">Guarantee</th><th class="number">Share</th><th class="number">Granted</th>
          <th class="number">Reserved</th><th class="number">Waiting</th><th>Applications</th>
        </tr>
        </thead>
        <tbody>
        @for(QueuePages.Row row : page.rows())
          !{QueueView queue = row.queue(); String itsApplications = Links.in(row.cluster(), Links.applications("queue", queue.path()));}
          !{QueueView.OnLabel books = queue.on(page.label()); double used = by.of(books.used()); double reserved = by.of(books.reserved());}
          <tr>
            <th scope="row">
              ${"\u2003".repeat(queue.path().split("\\.").length - 1)}<a href="${queue.children().isEmpty() ? itsApplications : page.query().with("under", queue.path())}" title="${queue.path()}">${queue.name()}</a>
              @if(!queue.rules().open())
                @template.part.state("STOPPED")
              @endif
            </th>
            @if(scope.isMany())
              <td><a href="${Links.in(row.cluster(), "/queues")}">${row.cluster()}</a></td>
            @endif
            <td>
              <svg aria-hidden="true">
                <rect class="track" y="4" height="14" width="${Show.percent(by.of(books.maximum()), total)}"></rect>
                <rect class="wait" y="8" height="6" x="${Show.percent(used, total)}" width="${Show.percent(by.of(books.asked()), total)}"></rect>
                <rect class="reserved" y="4" height="14" x="${Show.percent(used, total)}" width="${Show.percent(reserved, total)}"></rect>
                <rect class="busy" y="4" height="14" width="${Show.percent(used, total)}"></rect>
                @if(by.of(books.guarantee()) > 0)
                  <line class="guarantee" y2="22" x1="${Show.percent(by.of(books.guarantee()), total)}" x2="${Show.percent(by.of(books.guarantee()), total)}"></line>
                @endif
                @if(by.of(books.fairShare()) > 0)
                  <line class="share" y2="22" x1="${Show.percent(by.of(books.fairShare()), total)}" x2="${Show.percent(by.of(books.fairShare()), total)}"></line>
                @endif
              </svg>
            </td>
            @for(Size size : List.of(books.guarantee(), books.fairShare(), books.used(), books.reserved(), books.asked()))
              <td class="number">${by.of(size) == 0 ? "–" : by.show(size)}</td>
            @endfor
            <td><a href="${itsApplications}&amp;state=ACCEPTED,RUNNING">${queue.runningApplications()} run, ${queue.waitingApplications()} wait</a></td>
          </tr>
        @endfor
        </tbody>
      </table>
      @if(page.omitted() > 0)
        <p class="note">${page.omitted()} more are not shown. Choose a parent to see only its queues.</p>
      @endif
    </section>
  `)
`)
