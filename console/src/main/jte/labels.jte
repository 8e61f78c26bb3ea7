@import dev.heddle.api.NodeView
@import dev.heddle.api.Size
@import dev.heddle.console.pages.Links
@import dev.heddle.console.pages.NodePages
@import dev.heddle.console.pages.Show
@import java.util.List
@import java.util.Map
@param NodePages.Labels page
@template.part.layout(title = "Labels", section = "Nodes", body = @`
  <h1>Labels</h1>
  <section class="card">
    @if(page.labels().exclusive().isEmpty())
      <p class="note">There are none.</p>
    @else
      <table>
        <thead><tr><th>Label</th><th>Its nodes take</th><th class="number">In service</th><th>Capacity</th><th>Granted</th><th></th></tr></thead>
        <tbody>
        @for(Map.Entry<String, Boolean> label : page.labels().exclusive().entrySet())
          !{List<NodeView> nodes = page.nodes().getOrDefault(label.getKey(), List.of());}
          <tr>
            <td><a href="/nodes?label=${Links.encoded(label.getKey())}">${label.getKey()}</a></td>
            <td>${label.getValue() ? "Only work that asks for it" : "Other work too, when idle"}</td>
            <td class="number">${nodes.size()}</td>
            <td>${Show.size(nodes.stream().map(NodeView::capacity).reduce(Size.NONE, Size::plus))}</td>
            <td>${Show.size(nodes.stream().map(NodeView::used).reduce(Size.NONE, Size::plus))}</td>
            <td><button class="administrator danger" hx-post="/labels/${Links.encoded(label.getKey())}/remove" hx-confirm="Remove ${label.getKey()}?">Remove</button></td>
          </tr>
        @endfor
        </tbody>
      </table>
    @endif
  </section>
  @template.part.signIn()
  <form class="filters administrator" hx-post="/labels">
    <label>A new label<input name="name" required></label>
    <label class="check"><input name="exclusive" type="checkbox" value="true" checked>Exclusive</label>
    <button>Add</button>
  </form>
  <p class="note">A node gets its label on its own page.</p>
`)
