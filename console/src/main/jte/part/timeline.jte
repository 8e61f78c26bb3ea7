@import dev.heddle.console.pages.ApplicationPage
@import dev.heddle.console.pages.Show
@import java.util.Objects
@param ApplicationPage page
!{long start = page.application().submittedAtMillis(); long end = page.endMillis();}
<section class="card">
  <h2>Timeline</h2>
  <table class="timeline">
    @for(ApplicationPage.Lane lane : page.lanes())
      !{long length = Objects.requireNonNullElse(lane.endMillis(), end) - lane.startMillis();}
      <tr>
        <th scope="row">${lane.name()}</th>
        <td>
          <svg role="img" aria-label="${Show.word(lane.state())}, from ${Show.span(start, lane.startMillis())}">
            <rect class="${Show.tone(lane.state())}" x="${Show.percent(lane.startMillis() - start, end - start)}" width="${Show.percent(Math.max(length, (end - start) / 300.0), end - start)}" height="100%" rx="2"></rect>
          </svg>
        </td>
        <td class="number">${Show.span(lane.startMillis(), lane.endMillis())}</td>
      </tr>
    @endfor
  </table>
</section>
