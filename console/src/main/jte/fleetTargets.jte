@import dev.heddle.api.FleetView
@import dev.heddle.console.pages.FleetPages
@import dev.heddle.console.pages.Links
@param FleetPages.Targets page
<div id="targets" class="live" hx-get="/fleet/targets?target=${Links.encoded(page.chosen())}" hx-trigger="every 3s" hx-swap="outerHTML" hx-disinherit="*">
  <section class="card">
    @if(page.all().isEmpty())
      <p class="note">There are no targets. <code>heddle.fleet.config</code> in the manager's <code>yarn-site.xml</code> names the fleet's folder.</p>
    @else
      <table>
        <thead><tr><th>Target</th><th>Version</th><th class="number">Size</th><th class="number">Ready</th><th>Health</th><th>Note</th></tr></thead>
        <tbody>
        @for(FleetView.Target target : page.all())
          <tr>
            <td><a href="/fleet?target=${Links.encoded(target.target())}">${target.target()}</a></td>
            <td>${target.version()}</td>
            <td class="number">${target.size()}</td>
            <td class="number">${target.ready()}</td>
            <td>@template.part.state(state = target.health())</td>
            <td class="text">${target.note()}</td>
          </tr>
        @endfor
        </tbody>
      </table>
    @endif
  </section>
  @for(FleetView.Target target : page.all())
    @if(target.target().equals(page.chosen()))
      <section class="card">
        <h2>Hosts of ${target.group()}</h2>
        <table>
          <thead><tr><th>Host</th><th>Address</th><th>Version</th><th>State</th><th>Note</th></tr></thead>
          <tbody>
          @for(FleetView.Host host : target.hosts())
            <tr>
              <td>${host.id()}</td>
              <td>${host.address()}</td>
              <td>${host.version()}</td>
              <td>@template.part.state(state = host.state())</td>
              <td class="text">${host.note()}</td>
            </tr>
          @endfor
          </tbody>
        </table>
      </section>
      <section class="card">
        <h2>History</h2>
        <table>
          <thead><tr><th>Time</th><th>Event</th></tr></thead>
          <tbody>
          @for(FleetView.Event event : target.history())
            <tr><td>@template.part.time(millis = event.atMillis())</td><td class="text">${event.text()}</td></tr>
          @endfor
          </tbody>
        </table>
      </section>
    @endif
  @endfor
</div>
