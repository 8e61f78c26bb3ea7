package dev.heddle.agent.state;

import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.Base64;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.hadoop.thirdparty.protobuf.ByteString;

/** The named values of one stored record, in the format of {@link Properties}. */
public final class Fields {
    private final Properties values = new Properties();

    public Fields with(String name, String value) {
        values.setProperty(name, value);
        return this;
    }

    public Fields with(String name, long value) {
        return with(name, Long.toString(value));
    }

    public Fields with(String name, boolean value) {
        return with(name, Boolean.toString(value));
    }

    public Fields with(String name, ByteString value) {
        return with(name, Base64.getEncoder().encodeToString(value.toByteArray()));
    }

    /** Nests a group of fields, for {@link #group} to find. */
    public Fields with(String name, Fields group) {
        group.texts().forEach((key, value) -> with(name + "." + key, value));
        return this;
    }

    public boolean has(String name) {
        return values.containsKey(name);
    }

    public String text(String name) {
        String value = values.getProperty(name);
        if (value == null) {
            throw new IllegalArgumentException("it has no field " + name);
        }
        return value;
    }

    /** For a field that earlier formats lack. */
    public String textOrEmpty(String name) {
        return values.getProperty(name, "");
    }

    /** False if the field is missing. */
    public boolean flag(String name) {
        return Boolean.parseBoolean(textOrEmpty(name));
    }

    public long number(String name) {
        return Long.parseLong(text(name));
    }

    public int integer(String name) {
        return Integer.parseInt(text(name));
    }

    public ByteString bytes(String name) {
        return ByteString.copyFrom(Base64.getDecoder().decode(text(name)));
    }

    /** The fields nested under this name, if there are any. */
    public Fields group(String name) {
        Fields group = new Fields();
        texts().forEach((key, value) -> {
            if (key.startsWith(name + ".")) {
                group.with(key.substring(name.length() + 1), value);
            }
        });
        return group;
    }

    /** Every nested group, in order of name. */
    public Map<String, Fields> groups() {
        Map<String, Fields> groups = new TreeMap<>();
        texts().forEach((key, value) -> {
            String[] parts = key.split("\\.", 2);
            groups.computeIfAbsent(parts[0], name -> new Fields()).with(parts[1], value);
        });
        return groups;
    }

    public Map<String, String> texts() {
        Map<String, String> texts = new TreeMap<>();
        values.stringPropertyNames().forEach(name -> texts.put(name, text(name)));
        return texts;
    }

    String format() throws IOException {
        StringWriter text = new StringWriter();
        values.store(text, null);
        return text.toString();
    }

    static Fields parse(String text) throws IOException {
        Fields fields = new Fields();
        fields.values.load(new StringReader(text));
        return fields;
    }
}
