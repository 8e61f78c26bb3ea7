@import dev.heddle.api.ContainerView
@import dev.heddle.api.NodeView
@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.Measure
@import dev.heddle.console.pages.NodePages
@import dev.heddle.console.pages.Scope
@import dev.heddle.console.pages.Show
@import java.util.Map
@param NodePages.Node page
@param Scope scope
!{NodeView node = page.node(); String address = Links.node(node.id());}
@template.part.layout(scope = scope, title = node.id(), section = "Nodes", body = @`
  @template.part.live(id = "node", body = @`
    <h1>${node.id()} @template.part.state(node.state())</h1>
    @if(!node.note().isEmpty())
      <section class="card ${Show.tone(node.state())}"><pre>${node.note()}</pre></section>
    @endif
    <section class="card">
      <dl>
        @if(node.cluster() != null)
          <dt>Cluster</dt><dd><a href="${Links.in(node.cluster(), "/nodes")}">${node.cluster()}</a></dd>
        @endif
        @for(Measure measure : Measure.values())
          <dt>${Show.word(measure)}</dt>
          <dd>${measure.show(node.used())} granted of ${measure.show(node.capacity())}@template.part.bar(measure.of(node.used()), measure.of(node.capacity()))</dd>
        @endfor
        <dt>Used</dt><dd>${node.measured() == null ? "Not measured" : Show.size(node.measured())}</dd>
        <dt>Reserved</dt><dd>${Show.size(node.reserved())}</dd>
        <dt>Rack</dt><dd>${node.rack()}</dd>
        <dt>Label</dt><dd>${node.partition().isEmpty() ? "None" : node.partition()}</dd>
        @for(Map.Entry<String, String> attribute : node.attributes().entrySet())
          <dt>${attribute.getKey()}</dt><dd>${attribute.getValue()}</dd>
        @endfor
        <dt>Agent</dt><dd>${node.version()} at ${node.httpAddress()}, last heard ${Show.span(node.lastContactAtMillis(), null)} ago</dd>
        @if(node.drainDeadlineMillis() != null)
          <dt>Leaves by</dt><dd>@template.part.time(node.drainDeadlineMillis())</dd>
        @endif
      </dl>
    </section>
    <section class="card">
      <h2>Containers</h2>
      @if(page.containers().isEmpty())
        <p class="note">${node.containers() == 0 ? "None." : "None that can be listed for you."}</p>
      @else
        <table>
          <thead><tr><th>Container</th><th>State</th><th>Granted</th><th class="number">Time</th><th></th></tr></thead>
          <tbody>
          @for(ContainerView container : page.containers())
            <tr>
              <td><a href="${Links.application(Links.applicationOf(container.id()))}">${container.id()}</a></td>
              <td>@template.part.state(container.state())</td>
              <td>${Show.size(container.size())}</td>
              <td class="number">${Show.span(container.grantedAtMillis(), null)}</td>
              <td>@template.part.containerLinks(container)</td>
            </tr>
          @endfor
          </tbody>
        </table>
      @endif
    </section>
  `)
  @template.part.signIn()
  <section class="card administrator">
    <h2>Change</h2>
    @if(node.state() == NodeView.State.DRAINING || node.state() == NodeView.State.DECOMMISSIONED)
      <form class="filters" hx-post="${Links.in(node.cluster(), address + "/undrain")}"><button>Cancel the drain</button></form>
    @else
      <form class="filters" hx-post="${Links.in(node.cluster(), address + "/drain")}" hx-confirm="Drain ${node.id()}?">
        <label>Minutes to wait for its work<input name="minutes" type="number" min="0" placeholder="Default"></label>
        <button class="danger">Drain</button>
      </form>
    @endif
    <form class="filters" hx-post="${Links.in(node.cluster(), address + "/label")}">
      <label>Label
        <select name="label">
          <option value="">None</option>
          @for(String label : page.labels())
            <option selected="${label.equals(node.partition())}">${label}</option>
          @endfor
        </select>
      </label>
      <button>Set the label</button>
    </form>
    <form class="filters" hx-post="${Links.in(node.cluster(), address + "/size")}">
      <label>Memory, MB<input name="memoryMb" type="number" min="0" value="${node.capacity().memoryMb()}"></label>
      <label>Cores<input name="cores" type="number" min="0" value="${(long) node.capacity().cores()}"></label>
      @for(Map.Entry<String, Long> type : node.capacity().others().entrySet())
        <label>${type.getKey()}<input name="${type.getKey()}" type="number" min="0" value="${type.getValue()}"></label>
      @endfor
      <button>Declare</button>
      <button type="button" hx-post="${Links.in(node.cluster(), address + "/own-size")}">Use the agent's own</button>
    </form>
  </section>
`)
