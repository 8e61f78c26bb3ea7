@import dev.heddle.api.Advice
@import dev.heddle.api.ApplicationView
@import dev.heddle.api.Usage
@import dev.heddle.console.pages.ApplicationPage
@import dev.heddle.console.pages.Show
@import java.util.Objects
@param ApplicationPage page
!{ApplicationView.Spent spent = page.application().spent();}
<section id="use" class="card">
  <h2>Use against ask</h2>
  <dl>
    @if(page.usage().isPresent())
      !{Usage.Row row = page.usage().get().cluster();}
      <dt>Memory</dt>
      <dd>
        ${row.used().memoryMb() == null ? "Not measured," : Show.memory(row.used().memoryMb()) + " used"} of ${Show.memory(row.asked().memoryMb())}
        @template.part.bar(Objects.requireNonNullElse(row.used().memoryMb(), 0L), row.asked().memoryMb())
      </dd>
      <dt>Cores</dt>
      <dd>
        ${row.used().cores() == null ? "Not measured," : Show.number(row.used().cores()) + " used"} of ${Show.number(row.asked().cores())}
        @template.part.bar(Objects.requireNonNullElse(row.used().cores(), 0.0), row.asked().cores())
      </dd>
    @endif
    @if(!page.application().asked().isNone())
      <dt>Waits for</dt><dd>${Show.size(page.application().asked())}</dd>
    @endif
    <dt>Granted in all</dt><dd>${Show.memory(spent.memoryMbSeconds() / 60.0)}-minutes, ${Show.number(spent.coreSeconds() / 60.0)} core-minutes</dd>
    @if(spent.preempted().containers() > 0)
      <dt>Preempted</dt><dd>${spent.preempted().containers()} containers</dd>
    @endif
  </dl>
  @if(page.advice().isPresent())
    <h3>Size advice, from ${page.advice().get().runs()} of its runs</h3>
    <table>
      <thead><tr><th>Containers</th><th>Asked</th><th>Peak</th><th>Enough</th></tr></thead>
      <tbody>
      @for(Advice.Kind kind : page.advice().get().kinds())
        <tr>
          <td>${kind.name()}</td>
          <td>${Show.size(kind.asked())}</td>
          <td>${Show.memory(kind.evidence().get(kind.evidence().size() - 1).memoryMb().peak())}</td>
          <td class="wide">${Show.size(kind.advised())}<small><code>${String.join(" ", kind.settings())}</code></small></td>
        </tr>
      @endfor
      </tbody>
    </table>
  @endif
</section>
