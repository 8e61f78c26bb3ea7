package dev.heddle.agent.protocol;

import dev.heddle.agent.process.Machine;
import dev.heddle.scheduler.resource.ResourceTypes;
import dev.heddle.yarn.config.Setting;
import dev.heddle.yarn.config.Settings;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.util.SysInfo;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.UnitsConversionUtil;
import org.jspecify.annotations.Nullable;

/**
 * What the node offers to containers.
 *
 * @param custom by resource type, in that type's unit
 */
public record Capacity(long memoryMb, int cores, Map<String, Long> custom) {
    private static final String RESOURCE = "yarn.nodemanager.resource.";
    private static final String BY_TYPE = "yarn.nodemanager.resource-type.";
    private static final Pattern AMOUNT = Pattern.compile("(\\d{1,18})\\s*([A-Za-z]*)");
    private static final int UNSET = -1;

    public static Capacity read(Settings site) {
        boolean detect =
                site.flag(RESOURCE + "detect-hardware-capabilities", false).value();
        Map<String, String> units = new TreeMap<>();
        site.resourceTypes().all().forEach(type -> units.put(type.name(), type.unit()));
        Map<String, Long> amounts = new TreeMap<>();
        for (String key : site.keysUnder(BY_TYPE)) {
            String type = key.substring(BY_TYPE.length());
            Setting<String> amount = site.text(key, "0");
            String unit = units.get(type);
            if (unit == null) {
                throw amount.invalid("there is no such resource type. List %s in yarn.resource-types.".formatted(type));
            }
            amounts.put(type, inUnit(unit, amount));
        }
        long memory = positive(site.longInteger(RESOURCE + "memory-mb", UNSET), amounts.remove("memory-mb"));
        long cores = positive(
                site.longInteger(RESOURCE + "cpu-vcores", UNSET).atMost(Integer.MAX_VALUE), amounts.remove("vcores"));
        return new Capacity(
                memory != UNSET ? memory : detect ? detectMemoryMb(site) : 8192,
                cores != UNSET ? (int) Math.min(cores, Integer.MAX_VALUE) : detect ? detectCores(site) : 8,
                amounts);
    }

    private static long positive(Setting<Long> setting, @Nullable Long byType) {
        if (byType != null && byType > 0) {
            return byType;
        }
        return setting.value() == UNSET ? UNSET : setting.atLeast(1).value();
    }

    private static long inUnit(String unit, Setting<String> amount) {
        Matcher parts = AMOUNT.matcher(amount.value());
        if (!parts.matches()) {
            throw amount.invalid("this is not an amount. Write a whole number, with a unit such as Gi if it has one.");
        }
        try {
            String written = parts.group(2).isEmpty() ? unit : parts.group(2);
            return UnitsConversionUtil.convert(written, unit, Long.parseLong(parts.group(1)));
        } catch (IllegalArgumentException e) {
            throw amount.invalid(
                    "it cannot be converted to the type's unit, '%s'. Write it in that unit.".formatted(unit));
        }
    }

    private static long detectMemoryMb(Settings site) {
        long total = Machine.read().totalBytes() >> 20;
        Setting<Long> reserved =
                site.longInteger(RESOURCE + "system-reserved-memory-mb", UNSET).atLeast(UNSET);
        return reserved.value() == UNSET
                ? total * 4 / 5
                : total - reserved.atMost(total - 1).value();
    }

    private static int detectCores(Settings site) {
        SysInfo machine = SysInfo.newInstance();
        boolean logical =
                site.flag(RESOURCE + "count-logical-processors-as-cores", false).value();
        int percent = site.integer(RESOURCE + "percentage-physical-cpu-limit", 100)
                .atLeast(1)
                .atMost(100)
                .value();
        double multiplier = site.decimal(RESOURCE + "pcores-vcores-multiplier", 1)
                .atLeast(0)
                .value();
        int cores = logical ? machine.getNumProcessors() : machine.getNumCores();
        return (int) Math.max(1, Math.round(cores * multiplier * percent / 100));
    }

    public long gpus() {
        return custom.getOrDefault(ResourceTypes.GPU, 0L);
    }

    /** With as many GPUs as there are. */
    public Capacity withGpus(long count) {
        Map<String, Long> amounts = new TreeMap<>(custom);
        if (count > 0) {
            amounts.put(ResourceTypes.GPU, count);
        }
        return new Capacity(memoryMb, cores, amounts);
    }

    Resource toWire() {
        return Resource.newInstance(memoryMb, cores, custom);
    }
}
