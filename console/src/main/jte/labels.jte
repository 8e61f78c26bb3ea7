@import dev.heddle.api.NodeView
@import dev.heddle.api.Size
@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.NodePages
@import dev.heddle.console.pages.Scope
@import dev.heddle.console.pages.Show
@import java.util.List
@param List<NodePages.Label> page
@param Scope scope
@template.part.layout(scope = scope, title = "Labels", section = "Nodes", body = @`
  <h1>Labels</h1>
  <section class="card">
    @if(page.isEmpty())
      <p class="note">There are none.</p>
    @else
      <table>
        <thead><tr><th>Label</th>@if(scope.isMany())<th>Cluster</th>@endif<th>Its nodes take</th><th class="number">In service</th><th>Capacity</th><th>Granted</th><th></th></tr></thead>
        <tbody>
        @for(NodePages.Label label : page)
          !{List<NodeView> nodes = label.nodes();}
          <tr>
            <td><a href="${Links.in(label.cluster(), "/nodes?label=" + Links.encoded(label.name()))}">${label.name()}</a></td>
            @if(scope.isMany())
              <td><a href="${Links.in(label.cluster(), "/labels")}">${label.cluster()}</a></td>
            @endif
            <td>${label.exclusive() ? "Only work that asks for it" : "Other work too, when idle"}</td>
            <td class="number">${nodes.size()}</td>
            <td>${Show.size(nodes.stream().map(NodeView::capacity).reduce(Size.NONE, Size::plus))}</td>
            <td>${Show.size(nodes.stream().map(NodeView::used).reduce(Size.NONE, Size::plus))}</td>
            <td><button class="administrator danger" hx-post="${Links.in(label.cluster(), "/labels/" + Links.encoded(label.name()) + "/remove")}" hx-confirm="Remove ${label.name()}?">Remove</button></td>
          </tr>
        @endfor
        </tbody>
      </table>
    @endif
  </section>
  @template.part.signIn()
  @if(scope.isOne())
    <form class="filters administrator" hx-post="${scope.link("/labels")}">
      <label>A new label<input name="name" required></label>
      <label class="check"><input name="exclusive" type="checkbox" value="true" checked>Exclusive</label>
      <button>Add</button>
    </form>
  @else
    <p class="note administrator">To add a label, choose its cluster above.</p>
  @endif
  <p class="note">A node gets its label on its own page.</p>
`)
