@import dev.heddle.api.Trace
@import dev.heddle.console.pages.Links
@import java.util.List
@param List<Trace.Branch> branches
<ul class="tree">
  @for(Trace.Branch branch : branches)
    <li>
      @template.part.state(branch.application().status())
      <a href="${Links.application(branch.application().id())}">${branch.application().name()}</a> <small>${branch.application().id()} ${branch.application().cluster()}</small>
      @if(!branch.children().isEmpty())
        @template.part.branches(branch.children())
      @endif
    </li>
  @endfor
</ul>
