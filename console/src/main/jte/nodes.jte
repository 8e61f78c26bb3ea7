@import dev.heddle.api.NodeView
@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.Measure
@import dev.heddle.console.pages.NodePages
@import dev.heddle.console.pages.Scope
@import dev.heddle.console.pages.Show
@import dev.heddle.console.request.Parameters
@param NodePages.Nodes page
@param Scope scope
!{Parameters query = page.query();}
@template.part.layout(scope = scope, title = "Nodes", section = "Nodes", assets = "charts.js", body = @`
  <div class="heading"><h1>Nodes</h1><a class="button" href="${scope.link("/labels")}">Labels</a></div>
  <form class="filters">
    <label>Host or rack contains<input name="text" value="${query.text("text")}"></label>
    <label>State
      <select name="state">
        <option value="">Any</option>
        @for(NodeView.State state : NodeView.State.values())
          <option value="${state}" selected="${state.name().equalsIgnoreCase(query.text("state"))}">${Show.word(state)}</option>
        @endfor
      </select>
    </label>
    <label>Label<input name="label" value="${query.text("label")}" size="10"></label>
    <label>Colour by
      <select name="heat">
        @for(NodePages.Heat heat : NodePages.Heat.values())
          <option value="${heat}" selected="${heat == page.heat()}">${Show.word(heat)}</option>
        @endfor
      </select>
    </label>
    @template.part.chosen(scope)
    <button>Show</button>
  </form>
  @template.part.live(id = "nodes", on = page.matching().size() <= 2000, body = @`
    <section class="card">
      <ul class="legend">
        <li class="heat">${Show.word(page.heat())}, from none to all</li><li class="wait">Draining</li><li class="bad">Ill or lost</li><li class="quiet">Gone, or not measured</li>
      </ul>
      <canvas class="heat-map" role="img" aria-label="A square for each of ${page.matching().size()} nodes. The table below has the same." data-cells="${page.cells()}"></canvas>
    </section>
    <section class="card">
      <h2>${Show.number(page.matching().size())} ${page.matching().size() == 1 ? "node" : "nodes"}</h2>
      <table>
        <thead><tr><th>Node</th>@if(scope.isMany())<th>Cluster</th>@endif<th>State</th><th>Rack</th><th>Label</th><th class="number">Containers</th><th>Memory granted</th><th>Cores granted</th><th>Used</th></tr></thead>
        <tbody>
        @for(NodeView node : page.table().items())
          <tr>
            <td class="name"><a href="${Links.in(node.cluster(), Links.node(node.id()))}">${node.id()}</a><small class="clamped">${node.note()}</small></td>
            @if(scope.isMany())
              <td><a href="${Links.in(node.cluster(), "/nodes")}">${node.cluster()}</a></td>
            @endif
            <td>@template.part.state(node.state())</td>
            <td>${node.rack()}</td>
            <td>${node.partition()}</td>
            <td class="number">${node.containers()}</td>
            @for(Measure measure : Measure.values())
              <td>${measure.show(node.used())} of ${measure.show(node.capacity())}@template.part.bar(measure.of(node.used()), measure.of(node.capacity()))</td>
            @endfor
            <td>${Show.size(node.measured())}</td>
          </tr>
        @endfor
        </tbody>
      </table>
    </section>
    @if(page.table().next() != null)
      <a class="button" rel="next" href="${query.with("after", page.table().next())}">More</a>
    @endif
  `)
`)
