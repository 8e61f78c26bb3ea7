package dev.heddle.store;

import dev.heddle.autoscale.size.Days;
import dev.heddle.autoscale.size.Job;
import dev.heddle.autoscale.size.JobKey;
import dev.heddle.autoscale.size.RoleUse;
import dev.heddle.autoscale.size.Run;
import dev.heddle.autoscale.size.Spread;
import dev.heddle.scheduler.ask.Role;
import dev.heddle.scheduler.resource.Resources;
import java.util.List;
import java.util.function.Supplier;

/** The part of {@link Format} that stores a recurring job's history, since format 2. Only memory and cores are estimated. */
final class JobFormat {
    private JobFormat() {}

    static void write(Encoder out, Job job) {
        out.text(job.key().user()).text(job.key().name()).text(job.type());
        out.list(
                job.runs(),
                run -> Format.write(out, run.application())
                        .number(run.startedMillis())
                        .flag(run.whole())
                        .list(run.roles(), use -> write(out, use)));
    }

    static Job read(Decoder in) {
        return new Job(
                new JobKey(in.text(), in.text()),
                in.text(),
                in.list(() -> new Run(Format.applicationKey(in), in.number(), in.flag(), in.list(() -> use(in)))));
    }

    private static void write(Encoder out, RoleUse use) {
        write(out.flag(use.role().master()).number(use.role().priority()), use.asked());
        out.number(use.containers()).number(use.cutShort()).number(use.cutAtMib());
        for (Spread spread : List.of(use.memoryMib(), use.milliCores())) {
            out.number(spread.median()).number(spread.p95()).number(spread.peak());
        }
        out.number(use.days().lastHour()).list(use.days().peaks(), peak -> write(out, peak));
    }

    private static RoleUse use(Decoder in) {
        Supplier<Spread> spread = () -> new Spread(in.number(), in.number(), in.number());
        Supplier<Resources> size = () -> Resources.of(in.number(), in.number());
        return new RoleUse(
                new Role(in.flag(), in.integer()),
                size.get(),
                in.integer(),
                in.integer(),
                in.number(),
                spread.get(),
                spread.get(),
                new Days(in.number(), in.list(size)));
    }

    private static void write(Encoder out, Resources size) {
        out.number(size.memoryMib()).number(size.milliCores());
    }
}
