@import dev.heddle.api.Plan
@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.QueuePages
@import dev.heddle.console.pages.Scope
@import dev.heddle.console.pages.Show
@import java.util.List
@param QueuePages.Planned page
@param Scope scope
!{Plan plan = page.plan();}
<h2>The plan</h2>
@for(String warning : plan.warnings())
  <p class="card wait text">${warning}</p>
@endfor
@if(plan.queues().isEmpty())
  <p>No queue's share changes.</p>
@else
  <table>
    <thead><tr><th>Queue</th><th></th><th>Guarantee</th><th>Maximum</th><th>Steady share</th></tr></thead>
    <tbody>
    @for(Plan.Queue queue : plan.queues())
      @for(boolean after : List.of(false, true))
        !{Plan.Shares shares = after ? queue.after() : queue.before();}
        <tr class="${after ? "after" : "before"}">
          <td>${after ? "" : queue.path() + " " + queue.label()}</td>
          <td>${after ? "Then" : "Now"}</td>
          @if(shares == null)
            <td colspan="3">${after ? "Removed" : "Not there"}</td>
          @else
            <td>${Show.size(shares.guarantee())}</td><td>${Show.size(shares.maximum())}</td><td>${Show.size(shares.steadyShare())}</td>
          @endif
        </tr>
      @endfor
    @endfor
    </tbody>
  </table>
@endif
@if(plan.applications().isEmpty())
  <p>No application fares differently.</p>
@else
  <h3>Applications</h3>
  <table>
    <thead><tr><th>Application</th><th class="number">Start</th><th class="number">Preempted</th><th class="number">Wait</th></tr></thead>
    <tbody>
    @for(Plan.Application application : plan.applications())
      !{Plan.Fate before = application.before(); Plan.Fate after = application.after();}
      <tr>
        <td class="wide">
          <a href="${Links.application(application.id())}">${application.id()}</a> ${after.fails() ? "would fail" : ""}
          <small>${after.reason() == null ? "" : after.reason().message()}</small>
        </td>
        <td class="number">${before.start()} → ${after.start()}</td>
        <td class="number">${before.preempted()} → ${after.preempted()}</td>
        <td class="number">${before.waiting()} → ${after.waiting()}</td>
      </tr>
    @endfor
    </tbody>
  </table>
@endif
@if(!plan.settled())
  <p class="card wait">The time ran out, so more would be preempted than is shown.</p>
@endif
<form id="apply" hx-post="${scope.link("/queues/apply")}">
  <input type="hidden" name="version" value="${page.version()}">
  <input type="hidden" name="text" value="${page.text()}">
  <button class="primary">Apply</button>
</form>
